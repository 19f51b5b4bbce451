// The engine's own threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace wavetank::engine {

// The thread takes none of the program's signals, and has the default floating-point environment.
std::thread startThread(const char* name, std::function<void()> body);

// Threads that join in launches. A launch never depends on them: its own thread can do all of it.
class HelperPool {
 public:
  // Work that any number of threads can do at once. When one's call returns, there is none left to start.
  class Offer {
   public:
    Offer(HelperPool& pool, std::function<void()> work) : pool_(pool), work_(std::move(work)) {}
    Offer(const Offer&) = delete;
    Offer& operator=(const Offer&) = delete;
    ~Offer();  // waits for the helpers that joined

    void open(uint64_t helpersWanted);
    bool isOpen() const { return opened_; }

   private:
    friend HelperPool;
    HelperPool& pool_;
    std::function<void()> work_;
    bool opened_ = false;
    std::atomic<uint32_t> helping_ = 0;
  };

  explicit HelperPool(uint32_t size) : size_(size) {}
  ~HelperPool();

  uint32_t size() const { return size_; }

 private:
  void help();

  uint32_t size_;
  std::mutex mutex_;
  std::condition_variable hasOffer_;
  std::condition_variable helperLeft_;
  std::vector<Offer*> offers_;
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

}  // namespace wavetank::engine
