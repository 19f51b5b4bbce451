#include "ptx/translate.h"

#include "support/error.h"

namespace wavetank::ptx {

std::string moduleHeader() { return ".version 8.1\n.target sm_70\n.address_size 64\n"; }

Translation translate(const ir::Program& /*program*/, const Options& /*options*/) {
  throw Error("translation to PTX is not supported");
}

}  // namespace wavetank::ptx
