// Does what its arguments say, in order, so that reporting can be tested apart from the checks.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "report/sink.h"

namespace {

using namespace wavetank::report;

[[gnu::noinline]] void overrun() {
  emit(Kind::OutOfBounds, {{"access", hostTrace()}}, [] { return Details{"one too far"}; });
}

[[gnu::noinline]] void freeTwice() {
  emit(Kind::InvalidFree, {{"call", hostTrace()}}, [] { return Details{"freed twice"}; });
}

[[gnu::noinline]] void leak() {
  emit(Kind::Leak, {{"allocated", hostTrace()}}, [] { return Details{"never freed"}; });
}

// Says so each time that it is described.
void lack() {
  emit(Kind::Unsupported, {{"call", hostTrace()}}, [] {
    std::puts("described");
    return Details{"there are no images"};
  });
}

void act(std::string_view word) {
  if (word == "overrun") overrun();
  if (word == "overrun-elsewhere") overrun();
  if (word == "free-twice") freeTwice();
  if (word == "leak") leak();
  if (word == "lack") lack();
  if (word == "note") noteReducedCoverage("a page was not watched");
  if (word == "kernel") countKernel();
  if (word == "print") std::puts("went on");
  if (word == "abort") std::abort();
  if (word == "exit") ::_exit(3);
  if (word == "kill") std::raise(SIGKILL);
  if (word == "kill-command") ::kill(::getppid(), SIGKILL);
  if (word == "pause") ::pause();
  // The child does the rest.
  if (word == "fork" && ::fork() != 0) ::_exit(::wait(nullptr) < 0);
}

}  // namespace

int main(int argc, char** argv) {
  startProcess();
  for (const char* word : std::span(argv + 1, argc - 1)) act(word);
}
