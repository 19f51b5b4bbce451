// wavetank-compiler: answers the requests of engine/jit/protocol.h on the socket that is its standard input.
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "compiler/backend.h"
#include "support/descriptors.h"
#include "support/error.h"

namespace {

namespace jit = wavetank::engine::jit;

std::string answer(std::string_view request) {
  try {
    return jit::kCompiled + encode(wavetank::compiler::compile(jit::decodeRequest(request)));
  } catch (const std::exception& error) {
    return jit::kFailed + std::string(error.what());
  }
}

}  // namespace

int main() {
  struct stat input{};
  if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode))
    wavetank::fatal("wavetank starts this program itself");
  // Nobody wants the code once the program has gone, nor its files held open meanwhile.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  wavetank::closeInheritedDescriptors();
  while (const auto request = jit::receiveMessage(STDIN_FILENO, -1)) {
    if (!jit::sendMessage(STDIN_FILENO, answer(*request))) break;
  }
}
