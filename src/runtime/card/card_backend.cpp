#include "runtime/card/card_backend.h"

#include "cuda/driver.h"
#include "support/error.h"

namespace wavetank::runtime {

std::unique_ptr<Backend> makeCardBackend(const Options& /*options*/) {
  cuda::findCard(cuda::Driver::open());
  throw Error("the nvidia engine is not available yet; use auto, interp or cpu");
}

}  // namespace wavetank::runtime
