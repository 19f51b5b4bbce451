// The child process that holds LLVM, which keeps its size, its symbols and its crashes out of the program.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace wavetank::engine::jit {

// For one thread, which must outlive it: the child is killed when the thread that started it ends.
class CompilerProcess {
 public:
  explicit CompilerProcess(std::filesystem::path executable) : executable_(std::move(executable)) {}
  CompilerProcess(const CompilerProcess&) = delete;
  CompilerProcess& operator=(const CompilerProcess&) = delete;
  ~CompilerProcess() { stop(); }

  // Encoded MachineCode for an encoded Request. Starts the process if need be, and again if it dies.
  // Throws Error with the cause.
  std::string compile(std::string_view request);

  bool isRunning() const { return socket_ >= 0; }
  // Returns how it ended.
  std::string stop();

 private:
  void start();

  std::filesystem::path executable_;
  pid_t child_ = -1;
  int socket_ = -1;
};

}  // namespace wavetank::engine::jit
