#include "support/error.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace wavetank {

void printMessage(std::string_view message) { printText(fmt::format("wavetank: {}\n", message)); }

void printText(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty()) {
    const ssize_t written = ::write(STDERR_FILENO, rest.data(), rest.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return;
    rest.remove_prefix(written);
  }
}

void flushOutput() {
  // Another thread may hold the lock for ever, now that the run is stopping.
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
}

void fatal(std::string_view message, int status) {
  flushOutput();
  printMessage(fmt::format("error: {}", message));
  // Exit handlers would wait for the very work that failed. ThreadSanitizer would object to `_exit` here.
  std::_Exit(status);
}

void internalError(std::string_view what, std::source_location where) {
  const std::string_view path = where.file_name();
  fatal(fmt::format("internal error: {} ({}:{})", what, path.substr(path.rfind('/') + 1), where.line()));
}

}  // namespace wavetank
