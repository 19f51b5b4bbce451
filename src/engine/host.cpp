#include "engine/host.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "engine/engine.h"
#include "support/error.h"

namespace wavetank::engine {
namespace {

constexpr auto kNames = std::to_array<std::string_view>({"none", "avx2", "avx512-on-avx2", "avx512"});

// The levels x86-64-v3 and x86-64-v4; every CPU with these features has the rest of its level.
VectorExtension detect() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return VectorExtension::None;
  }
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
  return avx512 ? VectorExtension::Avx512 : VectorExtension::Avx2;
}

VectorExtension choose() {
  const char* wanted = std::getenv("WAVETANK_VECTOR_EXTENSION");
  if (wanted == nullptr || *wanted == '\0') return detect();
  const auto position = static_cast<size_t>(std::ranges::find(kNames, wanted) - kNames.begin());
  if (position == kNames.size()) {
    throw Error(fmt::format(
        "WAVETANK_VECTOR_EXTENSION is '{}'; it must be avx512, avx2, avx512-on-avx2 or none", wanted));
  }
  const auto extension = static_cast<VectorExtension>(position);
  const VectorExtension needed =
      extension == VectorExtension::Avx512OnAvx2 ? VectorExtension::Avx2 : extension;
  if (needed > detect()) throw Error(fmt::format("WAVETANK_VECTOR_EXTENSION: this CPU lacks {}", wanted));
  return extension;
}

}  // namespace

VectorExtension vectorExtension() {
  static const VectorExtension extension = choose();
  return extension;
}

bool gainsByPrefetchingLoads() {
  __builtin_cpu_init();
  return __builtin_cpu_is("intel");
}

std::string hostVectorExtension() {
  const VectorExtension extension = vectorExtension();
  return std::string(extension == VectorExtension::None ? "" : kNames.at(static_cast<size_t>(extension)));
}

}  // namespace wavetank::engine
