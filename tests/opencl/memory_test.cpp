// Buffers: transfers, fills, sub-buffers, maps and lifetimes.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <numeric>

#include "opencl/session.h"

namespace wavetank::test {
namespace {

using Triple = std::array<size_t, 3>;

struct Memory : Session, testing::Test {
  cl_mem part(cl_mem whole, size_t first, size_t ints, cl_mem_flags flags = 0) {
    const cl_buffer_region region{first * sizeof(int), ints * sizeof(int)};
    cl_mem made = clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    return made ? own(made, clReleaseMemObject) : nullptr;
  }

  // Within a buffer whose rows have four ints.
  cl_int copyColumns(cl_mem buffer, size_t from, size_t to) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, Triple{4 * from}.data(), Triple{4 * to}.data(),
                                   Triple{8, 2, 1}.data(), 16, 0, 16, 0, 0, nullptr, nullptr);
  }
};

Ints counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_F(Memory, BoxesKeepTheirPitchesOnBothSides) {
  cl_mem cube = bufferOf(counting(64));
  Ints host(12, -1);
  ok(clEnqueueReadBufferRect(queue, cube, CL_TRUE, Triple{4, 2, 1}.data(), Triple{4, 0, 0}.data(),
                             Triple{8, 2, 2}.data(), 16, 64, 12, 0, host.data(), 0, nullptr, nullptr));
  EXPECT_EQ(host, (Ints{-1, 25, 26, -1, 29, 30, -1, 41, 42, -1, 45, 46}));

  cl_mem square = bufferOf(Ints(9));
  ok(clEnqueueWriteBufferRect(queue, square, CL_FALSE, Triple{8, 1, 0}.data(), Triple{4, 2, 0}.data(),
                              Triple{4, 2, 1}.data(), 12, 0, 12, 0, host.data(), 0, nullptr, nullptr));
  EXPECT_EQ(read(square), (Ints{0, 0, 0, 0, 0, 41, 0, 0, 45}));
}

TEST_F(Memory, BoxesMayInterleaveInOneBuffer) {
  cl_mem buffer = bufferOf(counting(8));
  ok(copyColumns(buffer, 0, 2));
  EXPECT_EQ(read(buffer), (Ints{0, 1, 0, 1, 4, 5, 4, 5}));
}

TEST_F(Memory, FillsTakePatternsOfEverySize) {
  constexpr size_t kInts = (1 << 18) + 96;  // more than the block that a long pattern is copied from
  std::array<unsigned char, 128> pattern{};
  std::iota(pattern.begin(), pattern.end(), 1);
  for (size_t size = 1; size <= pattern.size(); size *= 2) {
    cl_mem buffer = bufferOf(Ints(kInts));
    const size_t bytes = kInts * sizeof(int) - 2 * size;
    ok(clEnqueueFillBuffer(queue, buffer, pattern.data(), size, size, bytes, 0, nullptr, nullptr));
    Ints expected(kInts);
    auto* filled = reinterpret_cast<unsigned char*>(expected.data()) + size;
    for (size_t index = 0; index < bytes; ++index) filled[index] = index % size + 1;
    EXPECT_TRUE(read(buffer) == expected) << size;
  }
}

TEST_F(Memory, ASubBufferIsAWindowThatKeepsItsBufferAlive) {
  cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 256, counting(64).data(), nullptr);
  cl_mem window = part(whole, 32, 2);
  ok(clReleaseMemObject(whole));
  launch(queue, kernel("append", window, 7), 2);
  EXPECT_EQ(read(window), (Ints{327, 337}));

  ok(clGetMemObjectInfo(window, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &whole, nullptr));
  const Ints all = read(whole);
  EXPECT_EQ(Ints(&all[31], &all[35]), (Ints{31, 327, 337, 34}));
}

TEST_F(Memory, MapsShowAndChangeEveryKindOfBuffer) {
  Ints used{1, 2, 3, 4};
  Ints shared{1, 2, 3, 4, 5};
  makeBuffer(2, CL_MEM_USE_HOST_PTR, &shared[3]);  // so that the other cannot be used in place
  const std::array<std::pair<cl_mem, int*>, 4> buffers{
      {{bufferOf(used), nullptr},
       {makeBuffer(4, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR, used.data()), nullptr},
       {makeBuffer(4, CL_MEM_USE_HOST_PTR, used.data()), used.data()},
       {makeBuffer(4, CL_MEM_USE_HOST_PTR, shared.data()), shared.data()}}};
  for (const auto& [buffer, host] : buffers) {
    for (int round = 0; round < 3; ++round) {
      launch(queue, kernel("append", buffer, 0), 4);
      int* mapped = map(buffer, CL_MAP_READ | CL_MAP_WRITE, 1, 2);
      EXPECT_TRUE(!host || mapped == host + 1);
      mapped[0] += mapped[1];
      unmap(buffer, mapped);
    }
    int* last = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 3, 1);
    *last = 9;
    unmap(buffer, last);
    EXPECT_EQ(read(buffer), (Ints{1000, 11000, 3000, 9}));
  }
}

TEST_F(Memory, AMappedBufferCanStageTransfers) {
  cl_mem staging = makeBuffer(2, CL_MEM_ALLOC_HOST_PTR);
  cl_mem target = makeBuffer(2);
  int* pinned = map(staging, CL_MAP_WRITE, 0, 2);
  for (size_t index = 0; index < 2; ++index) {
    pinned[0] = 5 + static_cast<int>(index);
    ok(clEnqueueWriteBuffer(queue, target, CL_TRUE, 4 * index, 4, pinned, 0, nullptr, nullptr));
  }
  ok(clEnqueueReadBuffer(queue, target, CL_FALSE, 0, 8, pinned, 0, nullptr, nullptr));
  ok(clFinish(queue));
  EXPECT_EQ(Ints(pinned, pinned + 2), (Ints{5, 6}));
  unmap(staging, pinned);
}

TEST_F(Memory, AReleasedBufferLastsUntilItsCommandsHaveRun) {
  cl_mem source = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, Ints{8}.data(), nullptr);
  std::string calls;
  ok(clSetMemObjectDestructorCallback(
      source, [](cl_mem, void* text) { *static_cast<std::string*>(text) += "a"; }, &calls));
  ok(clSetMemObjectDestructorCallback(
      source, [](cl_mem, void* text) { *static_cast<std::string*>(text) += "b"; }, &calls));
  cl_event gate = makeUserEvent();
  cl_mem target = makeBuffer(1);
  ok(clEnqueueCopyBuffer(queue, source, target, 0, 0, 4, 1, &gate, nullptr));
  ok(clReleaseMemObject(source));
  EXPECT_EQ(calls, "");
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(target), Ints{8});
  EXPECT_EQ(calls, "ba");
}

TEST_F(Memory, CopiesRowsWithUnmappedPagesBetweenThem) {
  constexpr size_t kPage = 4096;
  constexpr size_t kIntsEachPage = kPage / sizeof(int);
  auto* pages =
      static_cast<int*>(mmap(nullptr, 3 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + kIntsEachPage, kPage, PROT_NONE), 0);
  ok(clEnqueueReadBufferRect(queue, bufferOf({5, 6}), CL_TRUE, Triple{}.data(), Triple{}.data(),
                             Triple{4, 2, 1}.data(), 0, 0, 2 * kPage, 0, pages, 0, nullptr, nullptr));
  EXPECT_EQ((Ints{pages[0], pages[2 * kIntsEachPage]}), (Ints{5, 6}));
  munmap(pages, 3 * kPage);
}

TEST_F(Memory, RefusesToWriteHostMemoryThatIsReadOnly) {
  static constexpr std::array<int, 4> kTable{1, 2, 3, 4};
  int* constants = const_cast<int*>(kTable.data());
  cl_mem table = makeBuffer(4, CL_MEM_USE_HOST_PTR, constants);
  cl_mem other = bufferOf({5, 6, 7, 8});
  const int word = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, other, CL_TRUE, 0, 4, constants, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, table, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, other, table, 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillBuffer(queue, table, &word, 4, 0, 4, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read(table), (Ints{1, 2, 3, 4}));
}

TEST_F(Memory, RefusesWhatTheSpecificationDoes) {
  cl_mem buffer = makeBuffer(64, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  int word = 0;
  EXPECT_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX - 1, 4, &word, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, &word, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(copyColumns(buffer, 0, 1), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copyColumns(buffer, 0, 3), CL_MEM_COPY_OVERLAP);  // only across the end of a row
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(8)), CL_INVALID_MEM_OBJECT);
  part(buffer, 1, 1);
  EXPECT_EQ(status, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  part(buffer, 32, 33);
  EXPECT_EQ(status, CL_INVALID_VALUE);
  part(buffer, 0, 1, CL_MEM_READ_WRITE);
  EXPECT_EQ(status, CL_INVALID_VALUE);
}

}  // namespace
}  // namespace wavetank::test
