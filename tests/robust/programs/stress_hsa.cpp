// Threads use HSA's signals, queues and memory at random, correctly, and verify every result.
#include <random>
#include <utility>

#include "hsa/session.h"
#include "robust/programs/crowd.h"

namespace wavetank::test {
namespace {

struct Shared : Session {
  hsa_queue_t* queue = makeQueue();
  // A plain variable, with only a signal for its lock.
  hsa_signal_t lock = makeSignal(0);
  int turns = 0;
};

class User {
 public:
  User(Shared& shared, uint32_t seed) : shared_(shared), random_(seed) {}

  void step() {
    constexpr std::array kSteps{&User::add,           &User::addOnTwoQueues, &User::move,
                                &User::fillInHandler, &User::renewQueue,     &User::takeTurn,
                                &User::readBack};
    (this->*kSteps[random_() % kSteps.size()])();
  }

  void finish() {
    readBack();
    ok(hsa_queue_destroy(own_));
    ok(hsa_amd_memory_pool_free(values_));
  }

 private:
  hsa_queue_t* anyQueue() { return random_() % 2 == 0 ? own_ : shared_.queue; }

  void consume(hsa_signal_t signal) {
    if (random_() % 2 == 0) await(signal);
    while (hsa_signal_load_scacquire(signal) != 0) std::this_thread::yield();
    ok(hsa_signal_destroy(signal));
  }

  hsa_kernel_dispatch_packet_t addition(int amount) {
    expected_ += amount;
    return shared_.dispatch("add", {values_, values_, amount}, makeSignal());
  }

  void consume(const hsa_kernel_dispatch_packet_t& packet) {
    consume(packet.completion_signal);
    ok(hsa_amd_memory_pool_free(packet.kernarg_address));
  }

  void add() {
    const auto packet = addition(3);
    submit(anyQueue(), packet);
    consume(packet);
  }

  void addOnTwoQueues() {
    const auto first = addition(5);
    const auto second = addition(7);
    submit(own_, barrier({first.completion_signal}));
    submit(own_, second);
    submit(shared_.queue, first);
    consume(second);
    consume(first);
  }

  void move() {
    int* next = shared_.onHost();
    const hsa_signal_t done = makeSignal();
    ok(hsa_amd_memory_async_copy(next, shared_.gpu, values_, shared_.gpu, kBytes, 0, nullptr, done));
    consume(done);
    ok(hsa_amd_memory_pool_free(std::exchange(values_, next)));
  }

  // The handler shares plain variables with this thread, with only signals between them.
  void fillInHandler() {
    const hsa_signal_t start = makeSignal();
    handled_ = makeSignal();
    const auto handler = [](hsa_signal_value_t /*value*/, void* data) {
      User& user = *static_cast<User*>(data);
      std::fill_n(user.values_, kItems, ++user.expected_);
      hsa_signal_store_screlease(user.handled_, 0);
      return false;
    };
    ok(hsa_amd_signal_async_handler(start, HSA_SIGNAL_CONDITION_EQ, 0, handler, this));
    expected_ = static_cast<int>(random_() % 1000);
    submit(anyQueue(), barrier({}, start));
    consume(handled_);
    consume(start);
  }

  void renewQueue() { ok(hsa_queue_destroy(std::exchange(own_, shared_.makeQueue()))); }

  void takeTurn() {
    while (hsa_signal_cas_scacquire(shared_.lock, 0, 1) != 0) await(shared_.lock);
    const int turn = ++shared_.turns;
    std::this_thread::yield();
    verify(shared_.turns, turn);
    hsa_signal_store_screlease(shared_.lock, 0);
  }

  void readBack() {
    verify(values_[random_() % kItems], expected_);
    verify(contentsOf(values_).back(), expected_);
  }

  Shared& shared_;
  std::minstd_rand random_;
  hsa_queue_t* own_ = shared_.makeQueue();
  int* values_ = shared_.onHost();
  int expected_ = 0;
  hsa_signal_t handled_{};
};

}  // namespace
}  // namespace wavetank::test

int main(int count, char** arguments) {
  using namespace wavetank::test;
  return runCrowd<Shared, User>(count, arguments);
}
