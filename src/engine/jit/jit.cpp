#include "engine/jit/jit.h"

#include <fstream>
#include <future>
#include <sstream>

#include "engine/jit/compiler_process.h"
#include "engine/threads.h"
#include "support/busy_line.h"
#include "support/error.h"

namespace wavetank::engine::jit {

Jit::Jit(const Settings& settings)
    : compiler_(settings.compiler), cache_({settings.cacheDir, settings.cacheSize}, CacheFolder::Area::Cpu) {}

Jit::~Jit() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  hasNews_.notify_all();
  if (thread_.joinable()) thread_.join();
}

// The compiler's own bytes are part of the key, so no entry outlives the build that made it.
std::string Jit::keyOf(const std::string& request) {
  std::call_once(identified_, [&] {
    std::ostringstream bytes;
    bytes << std::ifstream(compiler_, std::ios::binary).rdbuf();
    compilerIdentity_ = hashOf(bytes.view());
  });
  return hashOf(compilerIdentity_ + hashOf(request));
}

const CompiledCode* Jit::adopt(const std::string& key, std::string_view encoded) {
  const MachineCode code = decodeMachineCode(encoded);
  const std::lock_guard lock(mutex_);
  return &loaded_.try_emplace(key, code).first->second;
}

const CompiledCode* Jit::find(const std::string& request) { return findKey(keyOf(request)); }

const CompiledCode* Jit::findKey(const std::string& key) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = loaded_.find(key); known != loaded_.end()) return &known->second;
  }
  const std::optional<std::string> stored = cache_.read(key);
  try {
    return stored ? adopt(key, *stored) : nullptr;
  } catch (const Error&) {
    // Compiling it afresh will meet the same trouble, and report it.
    return nullptr;
  }
}

void Jit::compileLater(std::string request, Delivery deliver) {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = startThread("wavetank-jit", [this] { serve(); });
  jobs_.push_back({std::move(request), std::move(deliver)});
  hasNews_.notify_all();
}

const CompiledCode& Jit::compileNow(std::string request) {
  if (const CompiledCode* code = find(request)) return *code;
  const BusyLine busy("compiling a kernel for the CPU");
  const auto promise = std::make_shared<std::promise<const CompiledCode*>>();
  auto result = promise->get_future();
  compileLater(std::move(request), [promise](const CompiledCode* code, const std::string& failure) {
    if (code != nullptr)
      promise->set_value(code);
    else
      promise->set_exception(std::make_exception_ptr(Error(failure)));
  });
  return *result.get();
}

const CompiledCode* Jit::obtain(const std::string& request, CompilerProcess& process) {
  const std::string key = keyOf(request);
  if (const CompiledCode* code = findKey(key)) return code;
  const std::shared_ptr<void> turn = cache_.takeTurn(key);
  if (const CompiledCode* code = findKey(key)) return code;
  const std::string encoded = process.compile(request);
  const CompiledCode* code = adopt(key, encoded);
  cache_.write(key, encoded);
  return code;
}

void Jit::serve() {
  // An idle compiler holds a hundred megabytes, and would keep a program's wait() from returning.
  constexpr auto kIdleLimit = std::chrono::seconds(3);
  CompilerProcess process(compiler_);
  std::unique_lock lock(mutex_);
  const auto hasWork = [&] { return closing_ || !jobs_.empty(); };
  while (true) {
    if (!hasNews_.wait_for(lock, kIdleLimit, hasWork)) process.stop();
    hasNews_.wait(lock, hasWork);
    if (closing_) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    const CompiledCode* code = nullptr;
    std::string failure;
    try {
      code = obtain(job.request, process);
    } catch (const Error& error) {
      failure = error.what();
    }
    job.deliver(code, failure);
    lock.lock();
  }
}

}  // namespace wavetank::engine::jit
