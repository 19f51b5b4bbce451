#include "isa/source_lines.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

namespace wavetank::isa {
namespace {

constexpr size_t kMaxScopeDepth = 256;
constexpr size_t kRowsSearched = 64;

struct Libdw {
  void* library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
  bool complete = library != nullptr;

  void* find(const char* name) {
    void* address = complete ? dlsym(library, name) : nullptr;
    complete = address != nullptr;
    return address;
  }

#define WAVETANK_IMPORT(member, name) \
  decltype(&(name)) member = reinterpret_cast<decltype(&(name))>(find(#name))
  WAVETANK_IMPORT(elfVersion, elf_version);
  WAVETANK_IMPORT(elfMemory, elf_memory);
  WAVETANK_IMPORT(elfBegin, elf_begin);
  WAVETANK_IMPORT(elfControl, elf_cntl);
  WAVETANK_IMPORT(elfEnd, elf_end);
  WAVETANK_IMPORT(begin, dwarf_begin_elf);
  WAVETANK_IMPORT(end, dwarf_end);
  WAVETANK_IMPORT(nextUnit, dwarf_get_units);
  WAVETANK_IMPORT(hasPc, dwarf_haspc);
  WAVETANK_IMPORT(child, dwarf_child);
  WAVETANK_IMPORT(sibling, dwarf_siblingof);
  WAVETANK_IMPORT(tag, dwarf_tag);
  WAVETANK_IMPORT(attribute, dwarf_attr);
  WAVETANK_IMPORT(number, dwarf_formudata);
  WAVETANK_IMPORT(inherited, dwarf_attr_integrate);
  WAVETANK_IMPORT(text, dwarf_formstring);
  WAVETANK_IMPORT(ranges, dwarf_ranges);
  WAVETANK_IMPORT(rows, dwarf_getsrclines);
  WAVETANK_IMPORT(row, dwarf_onesrcline);
  WAVETANK_IMPORT(rowAt, dwarf_getsrc_die);
  WAVETANK_IMPORT(rowAddress, dwarf_lineaddr);
  WAVETANK_IMPORT(rowLine, dwarf_lineno);
  WAVETANK_IMPORT(rowColumn, dwarf_linecol);
  WAVETANK_IMPORT(rowFile, dwarf_linesrc);
  WAVETANK_IMPORT(files, dwarf_getsrcfiles);
  WAVETANK_IMPORT(fileName, dwarf_filesrc);
#undef WAVETANK_IMPORT
};

const Libdw& libdw() {
  static const Libdw kLibrary;
  return kLibrary;
}

// libelf keeps global state.
std::mutex libraryMutex;

uint64_t numberOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return libdw().number(libdw().attribute(&entry, name, &attribute), &value) == 0 ? value : 0;
}

std::string textOf(Dwarf_Die& entry, std::initializer_list<unsigned> names) {
  for (const unsigned name : names) {
    Dwarf_Attribute attribute;
    if (const char* text = libdw().text(libdw().inherited(&entry, name, &attribute))) return text;
  }
  return "";
}

// Finds what covers an address.
template <typename Value>
class RangeIndex {
 public:
  void add(Dwarf_Die& entry, const Value& value) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = libdw().ranges(&entry, next, &base, &start, &end)) > 0;) {
      // The linker puts the code that it discarded at 0.
      if (start != 0 && start < end) byStart_.try_emplace(start, end, value);
    }
  }

  Value* find(uint64_t address) {
    auto next = byStart_.upper_bound(address);
    return next != byStart_.begin() && address < (--next)->second.first ? &next->second.second : nullptr;
  }

 private:
  std::map<uint64_t, std::pair<uint64_t, Value>> byStart_;
};

class Unit {
 public:
  // With -gsplit-dwarf, `entries` is in another file than the lines.
  Unit(const Dwarf_Die& lines, const Dwarf_Die& entries) : lines_(lines), entries_(entries) {}

  std::vector<SourceFrame> framesAt(uint64_t address) {
    if (!functions_) indexFunctions(entries_, functions_.emplace(), 0);
    std::vector<Dwarf_Die> scopes = scopesAt(address);
    std::vector<SourceFrame> frames;
    Dwarf_Line* row = libdw().rowAt(&lines_, address);
    SourceFrame place = placeOf(row);
    if (int column = 0; libdw().rowColumn(row, &column) == 0) place.column = column;
    for (size_t i = 0; i < std::max<size_t>(scopes.size(), 1); ++i) {
      Dwarf_Die* scope = i < scopes.size() ? &scopes[i] : nullptr;
      if (place.line == 0) place = nearestPlace(address, scope);
      if (scope) place.function = textOf(*scope, {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name});
      if (place.line != 0) frames.push_back(place);
      if (scope) place = callerOf(*scope);
    }
    return frames;
  }

 private:
  // GCC describes a lambda's code within its class, and that within the function around it.
  static void indexFunctions(Dwarf_Die& scope, RangeIndex<Dwarf_Die>& index, size_t depth) {
    Dwarf_Die entry;
    if (depth > kMaxScopeDepth || libdw().child(&scope, &entry) != 0) return;
    do {
      const int tag = libdw().tag(&entry);
      if (tag == DW_TAG_subprogram) index.add(entry, entry);
      if (tag != DW_TAG_inlined_subroutine) indexFunctions(entry, index, depth + 1);
    } while (libdw().sibling(&entry, &entry) == 0);
  }

  // The inlined calls that hold the address, innermost first, and then the function.
  std::vector<Dwarf_Die> scopesAt(uint64_t address) {
    const Dwarf_Die* function = functions_->find(address);
    if (!function) return {};
    std::vector<Dwarf_Die> scopes = {*function};
    Dwarf_Die entry = *function;
    bool more = libdw().child(&entry, &entry) == 0;
    while (more && scopes.size() < kMaxScopeDepth) {
      const int tag = libdw().tag(&entry);
      const bool isCall = tag == DW_TAG_inlined_subroutine;
      const bool holds = (isCall || tag == DW_TAG_lexical_block) && libdw().hasPc(&entry, address) == 1;
      if (holds && isCall) scopes.push_back(entry);
      more = (holds ? libdw().child(&entry, &entry) : libdw().sibling(&entry, &entry)) == 0;
    }
    std::ranges::reverse(scopes);
    return scopes;
  }

  SourceFrame placeIn(const char* file, uint64_t line) {
    if (file == nullptr) return {};
    const std::filesystem::path folder = textOf(lines_, {DW_AT_comp_dir});
    return {"", ((folder.is_absolute() ? folder : "") / file).lexically_normal(),
            static_cast<uint32_t>(line)};
  }

  SourceFrame placeOf(Dwarf_Line* row) {
    int line = 0;
    return libdw().rowLine(row, &line) == 0 ? placeIn(libdw().rowFile(row, nullptr, nullptr), line)
                                            : SourceFrame();
  }

  SourceFrame callerOf(Dwarf_Die& call) {
    Dwarf_Files* files = nullptr;
    if (libdw().files(&lines_, &files, nullptr) != 0) return {};
    return placeIn(libdw().fileName(files, numberOf(call, DW_AT_call_file), nullptr, nullptr),
                   numberOf(call, DW_AT_call_line));
  }

  // The line within `scope` that the code at an address belongs to; 0 if it has none or is outside.
  SourceFrame placeWithin(const Dwarf_Die* scope, uint64_t address) {
    std::vector<Dwarf_Die> scopes = scopesAt(address);
    const auto own = std::ranges::find(scopes, scope ? scope->addr : nullptr, &Dwarf_Die::addr);
    if (own == scopes.end() && (scope || !scopes.empty())) return {};
    return own == scopes.begin() ? placeOf(libdw().rowAt(&lines_, address)) : callerOf(*std::prev(own));
  }

  // Line 0 marks code that the compiler merged or moved. The nearest code of the same scope stands in for it.
  SourceFrame nearestPlace(uint64_t address, const Dwarf_Die* scope) {
    Dwarf_Lines* rows = nullptr;
    size_t count = 0;
    if (libdw().rows(&lines_, &rows, &count) != 0) return {};
    const auto addressOf = [&](size_t index) {
      Dwarf_Addr start = 0;
      libdw().rowAddress(libdw().row(rows, index), &start);
      return start;
    };
    size_t after = 0;
    while (after < count && addressOf(after) <= address) ++after;
    for (size_t distance = 1; distance <= kRowsSearched; ++distance) {
      for (const size_t index : {after - 1 - distance, after - 1 + distance}) {
        if (index >= count) continue;
        if (SourceFrame place = placeWithin(scope, addressOf(index)); place.line != 0) return place;
      }
    }
    return {};
  }

  Dwarf_Die lines_;
  Dwarf_Die entries_;
  std::optional<RangeIndex<Dwarf_Die>> functions_;
};

}  // namespace

class SourceLines::Reader {
 public:
  // libelf wants memory that is aligned and that it may write.
  explicit Reader(Bytes file) : copy_(file.begin(), file.end()) {
    libdw().elfVersion(EV_CURRENT);
    open(libdw().elfMemory(reinterpret_cast<char*>(copy_.data()), copy_.size()));
  }

  explicit Reader(const std::filesystem::path& file) {
    const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    libdw().elfVersion(EV_CURRENT);
    open(libdw().elfBegin(descriptor, ELF_C_READ_MMAP, nullptr));
    libdw().elfControl(elf_.get(), ELF_C_FDREAD);
    ::close(descriptor);
  }

  std::vector<SourceFrame> framesAt(uint64_t address) {
    const size_t* unit = unitByAddress_.find(address);
    return unit ? units_[*unit].framesAt(address) : std::vector<SourceFrame>();
  }

 private:
  // Clang writes no table from addresses to units, so this makes one.
  void open(Elf* elf) {
    elf_.reset(elf);
    if (elf) dwarf_.reset(libdw().begin(elf, DWARF_C_READ, nullptr));
    Dwarf_CU* cursor = nullptr;
    Dwarf_Die unit;
    Dwarf_Die split;
    uint8_t type = 0;
    while (dwarf_ && libdw().nextUnit(dwarf_.get(), cursor, &cursor, nullptr, &type, &unit, &split) == 0) {
      if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
      unitByAddress_.add(unit, units_.size());
      units_.emplace_back(unit, type == DW_UT_skeleton && split.addr ? split : unit);
    }
  }

  std::vector<std::byte> copy_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, libdw().elfEnd};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, libdw().end};
  std::vector<Unit> units_;
  RangeIndex<size_t> unitByAddress_;
};

SourceLines::SourceLines(Bytes file) {
  const std::scoped_lock lock(libraryMutex);
  if (canReadSourceLines()) reader_ = std::make_unique<Reader>(file);
}

SourceLines::SourceLines(const std::filesystem::path& file) {
  const std::scoped_lock lock(libraryMutex);
  if (canReadSourceLines()) reader_ = std::make_unique<Reader>(file);
}

SourceLines::~SourceLines() = default;

std::vector<SourceFrame> SourceLines::framesAt(uint64_t address) {
  const std::scoped_lock lock(libraryMutex);
  return reader_ ? reader_->framesAt(address) : std::vector<SourceFrame>();
}

bool canReadSourceLines() { return libdw().complete; }

bool isSystemSource(std::string_view path) {
  constexpr auto kRoots = std::to_array<std::string_view>({"/usr/lib/", "/usr/local/include/", "/opt/rocm"});
  constexpr auto kParts = std::to_array<std::string_view>(
      {"/usr/include/",    "/include/hip/",     "/include/c++/",     "/lib/clang/",
       "/lib/gcc/",        "/include/rocprim/", "/include/rocrand/", "/include/hiprand/",
       "/include/hipcub/", "/include/thrust/",  "/include/RAJA/",    "/include/camp/",
       "/include/umpire/", "/include/alpaka/",  "/include/hipSYCL/", "/include/AdaptiveCpp/",
       "/Eigen/src/",      "/Kokkos_",          "/include/desul/",   "/include/wavetank/"});
  return std::ranges::any_of(kRoots, [&](std::string_view root) { return path.starts_with(root); }) ||
         std::ranges::any_of(kParts, [&](std::string_view part) { return path.find(part) != path.npos; });
}

std::optional<SourceLine> findSourceLine(Bytes file, uint64_t address) {
  const std::vector<SourceFrame> frames = SourceLines(file).framesAt(address);
  if (frames.empty()) return std::nullopt;
  const auto own = std::ranges::find_if_not(frames, isSystemSource, &SourceFrame::file);
  const SourceFrame& frame = own != frames.end() ? *own : frames.front();
  return SourceLine{frame.file, frame.line};
}

}  // namespace wavetank::isa
