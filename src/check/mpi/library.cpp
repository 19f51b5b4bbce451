#include "check/mpi/library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "check/ranges.h"

namespace wavetank::check::mpi {
namespace {

constexpr Word kMpichSelf = 0x4400'0001;
constexpr int64_t kWidestDatatype = int64_t{64} << 30;
constexpr int64_t kLargestDatatype = int64_t{256} << 20;

std::vector<std::string> mpiLibraries() {
  std::vector<std::string> paths;
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* list) {
    if (std::strstr(info->dlpi_name, "libmpi"))
      static_cast<decltype(paths)*>(list)->emplace_back(info->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(visit, &paths);
  return paths;
}

// Only the pages that were touched are looked at.
std::vector<Range> nonZeroBytes(char* bytes, size_t size) {
  std::vector<unsigned char> isTouched((size + kHostPage - 1) / kHostPage, 1);
  mincore(bytes, size, isTouched.data());
  std::vector<Range> ranges;
  for (size_t page = 0; page < isTouched.size(); page++) {
    for (size_t at = page * kHostPage;
         (isTouched[page] & 1) != 0 && at < std::min(size, (page + 1) * kHostPage); at++) {
      if (bytes[at] == 0) continue;
      if (ranges.empty() || ranges.back().end != at) ranges.push_back({at, at});
      ranges.back().end++;
    }
  }
  return ranges;
}

template <class... Arguments>
struct Function {
  explicit Function(const char* name) : call(reinterpret_cast<int (*)(Arguments...)>(findSymbol(name))) {}
  int (*call)(Arguments...);
};

}  // namespace

// Python loads its MPI outside the global scope.
void* findSymbol(const std::string& name) {
  if (void* symbol = dlsym(RTLD_DEFAULT, name.c_str())) return symbol;
  for (const std::string& path : mpiLibraries()) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (void* symbol = library ? dlsym(library, name.c_str()) : nullptr) return symbol;
  }
  return nullptr;
}

struct Library::State {
  Function<Word, int*> rank{"PMPI_Comm_rank"};
  Function<Word, int*> size{"PMPI_Comm_size"};
  Function<Word, int*> isInter{"PMPI_Comm_test_inter"};
  Function<Word, int64_t*> typeSize{"PMPI_Type_size_x"};
  Function<Word, int64_t*, int64_t*> extent{"PMPI_Type_get_extent"};
  Function<Word, int64_t*, int64_t*> trueExtent{"PMPI_Type_get_true_extent"};
  Function<const void*, int, int*, Word, int, Word, Word> unpack{"PMPI_Unpack"};
  Word self = reinterpret_cast<Word>(findSymbol("ompi_mpi_comm_self"));

  std::mutex mutex;
  std::unordered_map<Word, std::optional<Layout>> layouts;  // of those with gaps
};

Library::Library() : state_(*new State), isOpenMpi_(state_.self != 0) {}

Library* Library::get() {
  static Library* const library = findSymbol("PMPI_Type_size_x") ? new Library : nullptr;
  return library;
}

Word Library::handleAt(Word array, int index) const {
  return isOpenMpi_ ? reinterpret_cast<const Word*>(array)[index]
                    : reinterpret_cast<const uint32_t*>(array)[index];
}

std::optional<Library::Group> Library::groupOf(Word communicator) const {
  int isInter = 0;
  Group group;
  if (state_.isInter.call(communicator, &isInter) != 0 || isInter != 0) return std::nullopt;
  state_.rank.call(communicator, &group.rank);
  state_.size.call(communicator, &group.size);
  return group;
}

std::optional<Layout> Library::layoutOf(Word datatype) {
  int64_t size = 0;
  int64_t start = 0;
  int64_t span = 0;
  int64_t extent = 0;
  if (state_.typeSize.call(datatype, &size) != 0) return std::nullopt;
  state_.extent.call(datatype, &start, &extent);
  state_.trueExtent.call(datatype, &start, &span);
  if (size == 0) return Layout{};
  if (size == span) return Layout{{{static_cast<Word>(start), static_cast<Word>(start + size)}}, extent};
  const std::lock_guard lock(state_.mutex);
  const auto [known, isNew] = state_.layouts.try_emplace(exact(datatype));
  if (isNew) known->second = probe(datatype, size, start, span);
  if (known->second) known->second->extent = extent;
  return known->second;
}

// MPI itself shows where the bytes are, by unpacking ones into zeros.
std::optional<Layout> Library::probe(Word datatype, int64_t size, int64_t start, int64_t span) const {
  if (span > kWidestDatatype || size > kLargestDatatype) return std::nullopt;
  void* zeros =
      mmap(nullptr, span, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (zeros == MAP_FAILED) return std::nullopt;
  madvise(zeros, span, MADV_NOHUGEPAGE);
  const std::vector<unsigned char> ones(size, 0xff);
  int position = 0;
  const int status = state_.unpack.call(ones.data(), static_cast<int>(size), &position,
                                        reinterpret_cast<Word>(zeros) - start, 1, datatype,
                                        isOpenMpi_ ? state_.self : kMpichSelf);
  Layout layout{nonZeroBytes(static_cast<char*>(zeros), span)};
  munmap(zeros, span);
  for (Range& range : layout.ranges) range = {range.start + start, range.end + start};
  return status == 0 ? std::optional(std::move(layout)) : std::nullopt;
}

void Library::forget(Word datatype) {
  const std::lock_guard lock(state_.mutex);
  state_.layouts.erase(exact(datatype));
}

}  // namespace wavetank::check::mpi
