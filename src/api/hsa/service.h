// The runtime's one thread for the program's handlers and callbacks. It also looks for the doorbells that no
// call announces: a kernel's, and one that was rung before its packet was valid.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "runtime/signal.h"

namespace wavetank::hsa {

// Safe to use from many threads.
class Service {
 public:
  // True to be called again.
  using Handler = std::function<bool(int64_t value)>;

  Service();

  void addHandler(runtime::SignalTest test, Handler handler);
  void dropHandlers();
  void post(std::function<void()> function);
  // After a queue has been created.
  void wake();

 private:
  struct Watch {
    runtime::SignalTest test;
    Handler handler;
  };

  [[noreturn]] void run();
  void serve(std::vector<Watch>& watches);

  std::mutex mutex_;
  std::vector<Watch> added_;
  std::vector<std::function<void()>> posted_;
  bool isDropping_ = false;
  bool isRunning_ = false;

  int64_t hasNews_ = 0;
  const std::shared_ptr<runtime::Signal> news_;
};

}  // namespace wavetank::hsa
