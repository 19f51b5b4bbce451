// Programs that fork, are interrupted, or ask for much. Each argument is a step.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <string>
#include <thread>

#include "common/device.h"
#include "robust/programs/kernels.h"

namespace {

using wavetank::test::DeviceArray;

int* flags = nullptr;

void show(const std::string& text) {
  std::puts(text.c_str());
  std::fflush(stdout);
}

void compute() {
  const DeviceArray<int> values(100, 40);
  launchAdd(values.data(), 100, 2);
  show(std::to_string(values.read().back()));
}

// The child goes on with the next steps, and the parent ends as it did, after some work of its own.
void forkHere() {
  const pid_t child = fork();
  if (child == 0) return;
  int status = 0;
  waitpid(child, &status, 0);
  if (flags != nullptr) __atomic_store_n(&flags[1], 1, __ATOMIC_RELEASE);
  compute();
  std::exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

// It returns once the kernel runs.
void spin() {
  struct Flags {
    Flags() { HIP_CHECK(hipHostMalloc(reinterpret_cast<void**>(&flags), 2 * sizeof(int))); }
    ~Flags() { HIP_CHECK(hipHostFree(flags)); }
  } static const kFreedAtExit;
  flags[0] = flags[1] = 0;
  launchSpin(flags);
  while (__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE) == 0) std::this_thread::yield();
}

// As a terminal does, to the whole process group. The thread stays, or else the wait would be a deadlock.
void interruptWait() {
  std::signal(SIGINT, SIG_DFL);
  std::thread([] {
    kill(0, SIGINT);
    pause();
  }).detach();
  HIP_CHECK(hipDeviceSynchronize());
}

void allocateMillion() {
  std::vector<int*> blocks(1'000'000);
  for (int*& block : blocks) HIP_CHECK(hipMalloc(reinterpret_cast<void**>(&block), sizeof(int)));
  int sum = 0;
  for (size_t index = 0; index < blocks.size(); index += blocks.size() / 100) {
    HIP_CHECK(hipMemcpy(blocks[index], &sum, sizeof sum, hipMemcpyHostToDevice));
    launchAdd(blocks[index], 1, 1);
    HIP_CHECK(hipMemcpy(&sum, blocks[index], sizeof sum, hipMemcpyDeviceToHost));
  }
  for (int* block : blocks) HIP_CHECK(hipFree(block));
  show(std::to_string(sum));
}

// Under `check`, the host's load faults on a page that is watched.
void readPinnedBesideKernel() {
  spin();
  __atomic_store_n(&flags[1], 1, __ATOMIC_RELEASE);
  HIP_CHECK(hipDeviceSynchronize());
}

const std::map<std::string, void (*)()> kSteps{
    {"compute", compute},
    {"count",
     [] {
       int count = 0;
       show(hipGetErrorName(hipGetDeviceCount(&count)));
     }},
    {"wait", [] { show(hipGetErrorName(hipDeviceSynchronize())); }},
    {"reset", [] { show(hipGetErrorName(hipDeviceReset())); }},
    {"overrun", [] { launchAdd(DeviceArray<int>(10).data(), 11, 1); }},
    {"fork", forkHere},
    {"exec", [] { execl("/proc/self/exe", "mishaps", "compute", nullptr); }},
    {"spin", spin},
    {"poll", readPinnedBesideKernel},
    {"interrupt", interruptWait},
    {"million", allocateMillion}};

}  // namespace

int main(int count, char** arguments) {
  for (int step = 1; step < count; ++step) kSteps.at(arguments[step])();
}
