// Gets compiled code for a request: from memory, from the disk, or from the compiler process.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/engine.h"
#include "engine/jit/compiled_code.h"
#include "support/disk_cache.h"

namespace wavetank::engine::jit {

class CompilerProcess;

// Safe for many threads. The code that it gives lasts as long as it does.
class Jit {
 public:
  // Gets the code, or null and the reason. Called on the Jit's own thread.
  using Delivery = std::function<void(const CompiledCode* code, const std::string& failure)>;

  explicit Jit(const Settings& settings);
  ~Jit();

  // These take an encoded Request.
  const CompiledCode* find(const std::string& request);  // null, unless it was compiled before
  void compileLater(std::string request, Delivery deliver);
  const CompiledCode& compileNow(std::string request);  // throws Error

 private:
  struct Job {
    std::string request;
    Delivery deliver;
  };

  std::string keyOf(const std::string& request);
  const CompiledCode* adopt(const std::string& key, std::string_view encoded);
  const CompiledCode* findKey(const std::string& key);
  const CompiledCode* obtain(const std::string& request, CompilerProcess& process);
  void serve();

  std::filesystem::path compiler_;
  DiskCache cache_;
  std::once_flag identified_;
  std::string compilerIdentity_;

  std::mutex mutex_;
  std::map<std::string, CompiledCode> loaded_;
  std::deque<Job> jobs_;
  std::condition_variable hasNews_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace wavetank::engine::jit
