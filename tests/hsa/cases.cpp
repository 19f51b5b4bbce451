// HSA programs with one bug each: `hsa_cases NAME bug|fixed`. A line marked with a case's name must be in its
// finding.
#include <cstdio>
#include <map>

#include "hsa/session.h"

namespace wavetank::test {
namespace {

constexpr int kNone = HSA_FENCE_SCOPE_NONE;
constexpr int kAgent = HSA_FENCE_SCOPE_AGENT;
constexpr int kSystem = HSA_FENCE_SCOPE_SYSTEM;

// Each returns what must then be 2 throughout.
class Cases : Session {
 public:
  explicit Cases(bool isFixed) : isFixed_(isFixed) {}

  std::vector<int> barrierBit() {
    submit(first_, dispatch("fill", {device_, nullptr, 1}));                            // BUG barrierBit
    submit(first_, dispatch("add", {device_, device_, 1}, {}, {.barrier = isFixed_}));  // BUG barrierBit
    finish(first_);
    return contentsOf(device_);
  }

  std::vector<int> barrierPacket() {
    submit(first_, dispatch("fill", {device_, nullptr, 1}, filled_));  // BUG barrierPacket
    if (isFixed_) submit(second_, barrier({filled_}));
    submit(second_, dispatch("add", {device_, device_, 1}));  // BUG barrierPacket
    return finishBoth();
  }

  // Without the bit, a barrier packet's signal says nothing of the packets before it.
  std::vector<int> emptySignal() {
    submit(first_, dispatch("fill", {device_, nullptr, 1}));  // BUG emptySignal
    submit(first_, barrier({}, filled_, {.barrier = isFixed_}));
    submit(second_, barrier({filled_}));
    submit(second_, dispatch("add", {device_, device_, 1}));  // BUG emptySignal
    return finishBoth();
  }

  std::vector<int> eitherSignal() {
    submit(first_, dispatch("fill", {device_, nullptr, 1}, filled_));  // BUG eitherSignal
    submit(second_, barrier({filled_, makeSignal(0)}, {}, {},
                            isFixed_ ? HSA_PACKET_TYPE_BARRIER_AND : HSA_PACKET_TYPE_BARRIER_OR));
    submit(second_, dispatch("add", {device_, device_, 1}));  // BUG eitherSignal
    return finishBoth();
  }

  std::vector<int> copyDependency() {
    submit(first_, dispatch("fill", {device_, nullptr, 2}, filled_));  // BUG copyDependency
    download(isFixed_ ? 1 : 0);                                        // BUG copyDependency
    await(done_);
    finish(first_);
    return contentsOf(host_);
  }

  std::vector<int> agentRelease() {
    const Header header{.release = isFixed_ ? kAgent : kNone};
    submit(first_, dispatch("fill", {device_, nullptr, 1}, {}, header));  // BUG agentRelease
    submit(first_, dispatch("add", {device_, device_, 1}));               // BUG agentRelease
    return finishBoth();
  }

  std::vector<int> agentAcquire() {
    const Header header{.acquire = isFixed_ ? kAgent : kNone};
    submit(first_, dispatch("fill", {device_, nullptr, 1}));             // BUG agentAcquire
    submit(first_, dispatch("add", {device_, device_, 1}, {}, header));  // BUG agentAcquire
    return finishBoth();
  }

  std::vector<int> releaseToHost() {
    const Header header{.release = isFixed_ ? kSystem : kAgent};
    submit(first_, dispatch("fill", {host_, nullptr, 2}, done_, header));  // BUG releaseToHost
    await(done_);
    return {host_[3]};  // BUG releaseToHost
  }

  std::vector<int> acquireFromHost() {
    int* input = nullptr;
    ok(hsa_amd_memory_pool_allocate(poolOf(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED), kBytes, 0,
                                    reinterpret_cast<void**>(&input)));
    std::fill_n(input, kItems, 1);
    const Header header{.acquire = isFixed_ ? kSystem : kAgent};
    submit(first_, dispatch("add", {device_, input, 1}, {}, header));  // BUG acquireFromHost
    finish(first_);
    return contentsOf(device_);
  }

  std::vector<int> acquireFromCopy() {
    std::fill_n(host_, kItems, 1);
    upload();  // BUG acquireFromCopy
    await(filled_);
    const Header header{.acquire = isFixed_ ? kSystem : kAgent};
    submit(first_, dispatch("add", {device_, device_, 1}, {}, header));  // BUG acquireFromCopy
    finish(first_);
    return contentsOf(device_);
  }

  std::vector<int> argumentsReused() {
    const hsa_kernel_dispatch_packet_t packet = dispatch("add", {device_, device_, 1}, done_);
    submit(first_, packet);  // BUG argumentsReused
    if (isFixed_) await(done_);
    static_cast<Arguments*>(packet.kernarg_address)->value = 1;  // BUG argumentsReused
    submit(first_, packet);
    return finishBoth();
  }

  std::vector<int> argumentsOnStack() {
    hsa_kernel_dispatch_packet_t packet = dispatch("fill", {device_, nullptr, 2});
    std::array<Arguments, 16> own{{{device_, nullptr, 2}}};
    if (!isFixed_) packet.kernarg_address = own.data();
    submit(first_, packet);  // BUG argumentsOnStack
    return finishBoth();
  }

  std::vector<int> earlyFree() {
    int* input = onGpu(1 << 20);
    submit(first_, dispatch("add", {device_, input, 2}, done_));  // BUG earlyFree
    if (isFixed_) await(done_);
    ok(hsa_amd_memory_pool_free(input));  // BUG earlyFree
    return finishBoth();
  }

  std::vector<int> cycle() {
    const hsa_signal_t added = makeSignal();
    if (!isFixed_) submit(first_, barrier({added}));                   // BUG cycle
    submit(first_, dispatch("fill", {device_, nullptr, 1}, filled_));  // BUG cycle
    submit(second_, barrier({filled_}));                               // BUG cycle
    submit(second_, dispatch("add", {device_, device_, 1}, added));    // BUG cycle
    await(added);                                                      // BUG cycle
    return contentsOf(device_);
  }

  std::vector<int> neverZero() {
    const hsa_signal_t twice = makeSignal(isFixed_ ? 1 : 2);  // BUG neverZero
    submit(first_, dispatch("fill", {device_, nullptr, 2}, twice));
    await(twice);  // BUG neverZero
    return contentsOf(device_);
  }

 private:
  void upload() { ok(hsa_amd_memory_async_copy(device_, gpu, host_, cpu, kBytes, 0, nullptr, filled_)); }
  void download(uint32_t dependencies) {
    ok(hsa_amd_memory_async_copy(host_, cpu, device_, gpu, kBytes, dependencies, &filled_, done_));
  }

  std::vector<int> finishBoth() {
    finish(first_);
    finish(second_);
    return contentsOf(device_);
  }

  const bool isFixed_;
  hsa_queue_t* first_ = makeQueue();
  hsa_queue_t* second_ = makeQueue();
  int* device_ = onGpu();
  int* host_ = onHost();
  const hsa_signal_t filled_ = makeSignal();
  const hsa_signal_t done_ = makeSignal();
};

}  // namespace
}  // namespace wavetank::test

int main(int argc, char** argv) try {
  using wavetank::test::Cases;
#define CASE(name) {#name, &Cases::name}
  const std::map<std::string, std::vector<int> (Cases::*)()> cases{
      CASE(barrierBit),      CASE(barrierPacket),   CASE(emptySignal),     CASE(eitherSignal),
      CASE(copyDependency),  CASE(agentRelease),    CASE(agentAcquire),    CASE(releaseToHost),
      CASE(acquireFromHost), CASE(acquireFromCopy), CASE(argumentsReused), CASE(argumentsOnStack),
      CASE(earlyFree),       CASE(cycle),           CASE(neverZero)};
  if (argc != 3) return 2;
  Cases session(argv[2] == std::string("fixed"));
  const std::vector<int> result = (session.*cases.at(argv[1]))();
  std::puts(result == std::vector(result.size(), 2) ? "PASS" : "FAIL");
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
