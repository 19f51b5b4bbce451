// Threads use OpenCL's queues, events and buffers at random, correctly, and verify every result.
#include <array>
#include <random>
#include <utility>

#include "opencl/session.h"
#include "robust/programs/crowd.h"

namespace wavetank::test {
namespace {

constexpr size_t kItems = 64;
constexpr size_t kBytes = kItems * sizeof(int);

struct Shared : Session {
  Shared() { ok(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr)); }

  cl_program program = programOf("kernel void add(global int* to) { to[get_global_id(0)] += 3; }");
  cl_command_queue unordered = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
};

// A null handle fails the first call that is given it.
class User {
 public:
  User(Shared& shared, uint32_t seed) : shared_(shared), random_(seed) {
    onBuffer(clEnqueueFillBuffer, buffer_, &expected_, sizeof expected_, 0, kBytes);
  }

  void step() {
    constexpr std::array kSteps{
        &User::add,        &User::add,     &User::move, &User::fillByMap, &User::readInCallback,
        &User::renewQueue, &User::readBack};
    (this->*kSteps[random_() % kSteps.size()])();
  }

  void finish() {
    readBack();
    ok(clReleaseEvent(ready_));
    ok(clReleaseMemObject(buffer_));
    ok(clReleaseKernel(kernel_));
    ok(clReleaseCommandQueue(own_));
  }

 private:
  cl_command_queue newQueue() const {
    return clCreateCommandQueue(shared_.context, shared_.device, 0, nullptr);
  }
  cl_mem newBuffer() const { return clCreateBuffer(shared_.context, 0, kBytes, nullptr, nullptr); }

  // Queues a command on some queue, after the buffer's earlier ones.
  template <class Enqueue, class... Arguments>
  void onBuffer(Enqueue enqueue, Arguments... arguments) {
    cl_command_queue queue = std::array{own_, shared_.queue, shared_.unordered}[random_() % 3];
    cl_event earlier = ready_;
    ok(enqueue(queue, arguments..., earlier ? 1 : 0, earlier ? &earlier : nullptr, &ready_));
    ok(clFlush(queue));
    if (earlier) ok(clReleaseEvent(earlier));
  }

  void add() {
    ok(clSetKernelArg(kernel_, 0, sizeof(cl_mem), static_cast<void*>(&buffer_)));
    onBuffer(clEnqueueNDRangeKernel, kernel_, 1, nullptr, &kItems, nullptr);
    expected_ += 3;
  }

  void move() {
    cl_mem next = newBuffer();
    onBuffer(clEnqueueCopyBuffer, buffer_, next, 0, 0, kBytes);
    ok(clReleaseMemObject(std::exchange(buffer_, next)));
  }

  void fillByMap() {
    void* values =
        clEnqueueMapBuffer(own_, buffer_, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 1, &ready_, nullptr, nullptr);
    std::fill_n(static_cast<int*>(values), kItems, ++expected_);
    onBuffer(clEnqueueUnmapMemObject, buffer_, values);
  }

  // The callback shares plain variables with this thread, with only a user event between them.
  void readInCallback() {
    onBuffer(clEnqueueReadBuffer, buffer_, CL_FALSE, 0, kBytes, read_.data());
    called_ = clCreateUserEvent(shared_.context, nullptr);
    const auto callback = [](cl_event /*event*/, cl_int /*status*/, void* data) {
      User& user = *static_cast<User*>(data);
      verify(std::exchange(user.read_.back(), -1), user.expected_);
      ok(clSetUserEventStatus(user.called_, CL_COMPLETE));
    };
    ok(clSetEventCallback(ready_, CL_COMPLETE, callback, this));
    ok(clWaitForEvents(1, &called_));
    verify(read_.back(), -1);
    ok(clReleaseEvent(called_));
  }

  void renewQueue() { ok(clReleaseCommandQueue(std::exchange(own_, newQueue()))); }

  void readBack() {
    onBuffer(clEnqueueReadBuffer, buffer_, CL_TRUE, 0, kBytes, read_.data());
    verify(read_[random_() % kItems], expected_);
  }

  Shared& shared_;
  std::minstd_rand random_;
  cl_command_queue own_ = newQueue();
  cl_kernel kernel_ = clCreateKernel(shared_.program, "add", nullptr);
  cl_mem buffer_ = newBuffer();
  int expected_ = 0;
  cl_event ready_ = nullptr;
  cl_event called_ = nullptr;
  std::array<int, kItems> read_{};
};

}  // namespace
}  // namespace wavetank::test

int main(int count, char** arguments) {
  using namespace wavetank::test;
  return runCrowd<Shared, User>(count, arguments);
}
