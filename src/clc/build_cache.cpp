#include "clc/build_cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <tuple>

#include "clc/fields.h"
#include "support/error.h"
#include "support/files.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormat = "1";

// These depend on the clock, or on files that the compiler does not list.
bool isRepeatable(std::string_view source) {
  return std::ranges::none_of(
      std::initializer_list<std::string_view>{"__DATE__", "__TIME__", "__TIMESTAMP__", "__has_include",
                                              "__has_embed", "#embed"},
      [&](std::string_view word) { return source.find(word) != source.npos; });
}

std::optional<std::string> contentsOf(const fs::path& file) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return std::nullopt;
  try {
    return readFile(file, kLargestFile);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string stateOf(const std::optional<std::string>& contents) { return contents ? hashOf(*contents) : ""; }

}  // namespace

CacheEntry::CacheEntry(DiskCache cache, const std::string& compilerIdentity, const std::vector<Step>& steps,
                       const Files& inputs)
    : cache_(std::move(cache)) {
  // Files get their times from this clock.
  clock_gettime(CLOCK_REALTIME_COARSE, &start_);
  std::vector<std::string> parts = {kFormat, compilerIdentity};
  for (const Step& step : steps) parts.push_back(packFields(step.arguments));
  for (const auto& [name, contents] : inputs) parts.insert(parts.end(), {name, contents});
  key_ = hashOf(packFields(parts));
  repeatable_ = !steps.front().preprocesses || std::ranges::all_of(parts, isRepeatable);
}

std::optional<Product> CacheEntry::read() {
  std::optional<Product> known = readNow();
  if (known || !repeatable_) return known;
  turn_ = cache_.takeTurn(key_);
  return readNow();
}

// The fields are the output, the log, the included files, and pairs of a deciding file and its state.
std::optional<Product> CacheEntry::readNow() const {
  const std::vector<std::string> fields = unpackFields(cache_.read(key_).value_or(""));
  if (fields.size() != 4) return std::nullopt;
  const std::vector<std::string> states = unpackFields(fields[3]);
  for (size_t i = 0; i + 1 < states.size(); i += 2) {
    if (stateOf(contentsOf(states[i])) != states[i + 1]) return std::nullopt;
  }
  const std::vector<std::string> includes = unpackFields(fields[2]);
  return Product{fields[0], fields[1], {includes.begin(), includes.end()}};
}

void CacheEntry::write(const Product& product, const std::set<fs::path>& deciding) const {
  if (!repeatable_) return;
  std::vector<std::string> states;
  for (const fs::path& file : deciding) {
    const std::optional<std::string> contents = contentsOf(file);
    if (product.includes.contains(file) && !(contents && isRepeatable(*contents))) return;
    if (contents && changedMeanwhile(file)) return;
    states.insert(states.end(), {file, stateOf(contents)});
  }
  cache_.write(
      key_, packFields({product.output, product.log,
                        packFields({product.includes.begin(), product.includes.end()}), packFields(states)}));
}

// Then the compiler may have read something else than is there now.
bool CacheEntry::changedMeanwhile(const fs::path& file) const {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return true;
  const timespec& changed = status.st_ctim;
  // Some file systems round down to one or two seconds.
  const time_t slack = changed.tv_nsec == 0 ? 2 : 0;
  return std::tuple(changed.tv_sec + slack, changed.tv_nsec) >= std::tuple(start_.tv_sec, start_.tv_nsec);
}

}  // namespace wavetank::clc
