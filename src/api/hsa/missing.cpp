// The entry points that wavetank lacks. Each names itself and fails. They ignore their arguments, which the
// calling convention allows, so they go by other names here than those that AMD's headers declare.
#include "api/hsa/call.h"

#define MISSING(name, feature)                                                          \
  [[gnu::visibility("default")]] hsa_status_t missing_##name() __asm__(#name);          \
  hsa_status_t missing_##name() {                                                       \
    return wavetank::hsa::call([] { wavetank::hsa::failUnsupported(feature); }, #name); \
  }
#include "api/hsa/missing.def"
