#include "process.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "support/error.h"

namespace wavetank::bench {

std::string built(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name).lexically_normal();
}

std::string wavetankPath() { return built("../bin/wavetank"); }

Measurement measure(Command command) {
  std::vector<char*> arguments;
  arguments.reserve(command.arguments.size() + 1);
  for (std::string& argument : command.arguments) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  // Not a pipe, which would have to be drained while the clock runs.
  const int output = memfd_create("output", MFD_CLOEXEC);
  std::fflush(stdout);

  const auto start = std::chrono::steady_clock::now();
  const pid_t child = output < 0 ? -1 : fork();
  if (child == 0) {
    for (std::string& variable : command.environment) putenv(variable.data());
    dup2(output, STDOUT_FILENO);
    execv(arguments.front(), arguments.data());
    std::perror(arguments.front());
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  const bool succeeded = child > 0 && wait4(child, &status, 0, &usage) == child && status == 0;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (!succeeded) throw Error(fmt::format("`{}` failed", fmt::join(command.arguments, " ")));

  std::string text(lseek(output, 0, SEEK_END), '\0');
  if (pread(output, text.data(), text.size(), 0) < 0) throw Error("cannot read a program's output");
  close(output);
  return {text, elapsed.count(), 1024.0 * usage.ru_maxrss};
}

}  // namespace wavetank::bench
