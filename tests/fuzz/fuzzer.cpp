// What libFuzzer calls. FUZZ_TARGET names the target.
#include <algorithm>
#include <cstdint>

#include "fuzz/targets.h"
#include "support/environment.h"
#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavetank;
  static const auto kTarget =
      std::ranges::find(fuzz::targets(), environmentValue("FUZZ_TARGET"), &fuzz::Target::name);
  if (kTarget == fuzz::targets().end()) fatal("FUZZ_TARGET names no target");
  kTarget->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}

// A broken invariant ends the process in a way that libFuzzer would not notice.
extern "C" [[noreturn]] void __real__Exit(int status);
extern "C" void __wrap__Exit(int status) {
  if (status == wavetank::kExitFailure) std::abort();
  __real__Exit(status);
}
