#include "isa/source_lines.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

namespace wavetank::isa {
namespace {

constexpr size_t kMaxScopeDepth = 512;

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
  WAVETANK_IMPORT(rowAt, dwarf_getsrc_die);
  WAVETANK_IMPORT(rowLine, dwarf_lineno);
  WAVETANK_IMPORT(rowFile, dwarf_linesrc);
  WAVETANK_IMPORT(files, dwarf_getsrcfiles);
  WAVETANK_IMPORT(fileName, dwarf_filesrc);
#undef WAVETANK_IMPORT
};

const Libdw& libdw() {
  static const Libdw kLibrary;
  return kLibrary;
}

// Line 0 marks code that the compiler could not put down to any line.
void addLine(std::vector<SourceLine>& lines, const char* file, uint64_t line) {
  if (file == nullptr || line == 0) return;
  lines.push_back({std::filesystem::path(file).lexically_normal().string(), static_cast<uint32_t>(line)});
}

uint64_t numberOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return libdw().number(libdw().attribute(&entry, name, &attribute), &value) == 0 ? value : 0;
}

// Adds to `calls` the inlined calls within `scope` that hold `address`, innermost first. Returns whether
// anything in `scope` holds it.
bool findInlinedCalls(Dwarf_Die& scope, uint64_t address, size_t depth, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die entry;
  if (depth > kMaxScopeDepth || libdw().child(&scope, &entry) != 0) return false;
  do {
    const int tag = libdw().tag(&entry);
    const bool isCode =
        tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
    if (tag == DW_TAG_namespace && findInlinedCalls(entry, address, depth + 1, calls)) return true;
    if (isCode && libdw().hasPc(&entry, address) == 1) {
      findInlinedCalls(entry, address, depth + 1, calls);
      if (tag == DW_TAG_inlined_subroutine) calls.push_back(entry);
      return true;
    }
  } while (libdw().sibling(&entry, &entry) == 0);
  return false;
}

// Innermost first.
std::vector<SourceLine> linesInUnit(Dwarf_Die& unit, uint64_t address) {
  std::vector<SourceLine> lines;
  Dwarf_Line* row = libdw().rowAt(&unit, address);
  int line = 0;
  if (row == nullptr || libdw().rowLine(row, &line) != 0) return lines;
  addLine(lines, libdw().rowFile(row, nullptr, nullptr), static_cast<uint32_t>(line));

  Dwarf_Files* files = nullptr;
  if (libdw().files(&unit, &files, nullptr) != 0) return lines;
  std::vector<Dwarf_Die> calls;
  findInlinedCalls(unit, address, 0, calls);
  for (Dwarf_Die& call : calls) {
    addLine(lines, libdw().fileName(files, numberOf(call, DW_AT_call_file), nullptr, nullptr),
            numberOf(call, DW_AT_call_line));
  }
  return lines;
}

std::vector<SourceLine> linesAt(Bytes file, uint64_t address) {
  // libelf keeps global state, and wants memory that is aligned and that it may write.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::vector<std::byte> copy(file.begin(), file.end());
  libdw().elfVersion(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      libdw().elfMemory(reinterpret_cast<char*>(copy.data()), copy.size()), libdw().elfEnd);
  if (!elf) return {};
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(libdw().begin(elf.get(), DWARF_C_READ, nullptr),
                                                      libdw().end);

  // Clang writes no table from addresses to units, so ask each in turn.
  Dwarf_CU* cursor = nullptr;
  Dwarf_Die unit;
  uint8_t type = 0;
  while (dwarf && libdw().nextUnit(dwarf.get(), cursor, &cursor, nullptr, &type, &unit, nullptr) == 0) {
    if (type != DW_UT_compile) continue;
    std::vector<SourceLine> lines = linesInUnit(unit, address);
    if (!lines.empty()) return lines;
  }
  return {};
}

}  // namespace

bool canReadSourceLines() { return libdw().complete; }

bool isSystemSource(std::string_view path) {
  constexpr auto kRoots = std::to_array<std::string_view>({"/usr/include/", "/usr/lib/", "/opt/rocm"});
  constexpr auto kFolders = std::to_array<std::string_view>(
      {"/usr/include/", "/include/hip/", "/include/c++/", "/lib/clang/", "/include/rocprim/"});
  return std::ranges::any_of(kRoots, [&](std::string_view root) { return path.starts_with(root); }) ||
         std::ranges::any_of(kFolders, [&](std::string_view part) { return path.find(part) != path.npos; });
}

std::optional<SourceLine> findSourceLine(Bytes file, uint64_t address) {
  if (!canReadSourceLines()) return std::nullopt;
  const std::vector<SourceLine> lines = linesAt(file, address);
  if (lines.empty()) return std::nullopt;
  const auto own = std::ranges::find_if_not(lines, isSystemSource, &SourceLine::file);
  return own != lines.end() ? *own : lines.front();
}

}  // namespace wavetank::isa
