#include "report/trace.h"

#include <dlfcn.h>

#include <set>
#include <thread>

#include "report/stacks.h"
#include "support/helpers.h"

namespace wavetank::report {
namespace {

using testing::_;
using testing::EndsWith;
using testing::FieldsAre;

// Volatile, so that no call here is a jump.
volatile TraceRef taken = nullptr;

constexpr uint32_t kInlinedLine = __LINE__ + 1;
[[gnu::always_inline]] inline void takeInlined() { taken = hostTrace(); }

constexpr uint32_t kTakeLine = __LINE__ + 1;
[[gnu::noinline]] void take() { takeInlined(); }

// Each bit of `path` picks one of two calls, so each path has a stack of its own.
[[gnu::noinline]] void descend(uint32_t path, int depth) {
  volatile int after = 0;
  if (depth == 0) {
    take();
  } else if (path % 2 == 0) {
    descend(path / 2, depth - 1);
    after = after + 1;
  } else {
    descend(path >> 1, depth - 1 + after);
  }
}

auto isAt(const std::string& function, const std::string& file, uint32_t line) {
  return FieldsAre(EndsWith(function), EndsWith(file), line, _, _, _);
}

TEST(Trace, NamesInlinedFramesAndTheLineOfEachCall) {
  const uint32_t line = __LINE__ + 1;
  take();
  const std::vector<Frame> stack = Symbolizer({}).locate(*taken).stack;
  ASSERT_GE(stack.size(), 3);
  EXPECT_THAT(stack[0], isAt("takeInlined", "trace_test.cpp", kInlinedLine));
  EXPECT_THAT(stack[1], isAt("::take", "trace_test.cpp", kTakeLine));
  EXPECT_THAT(stack[2], isAt("TestBody", "trace_test.cpp", line));
  EXPECT_TRUE(stack[0].inlined);
  EXPECT_FALSE(stack[1].inlined);
  EXPECT_EQ(stack.back().function, "main");
}

TEST(Trace, StacksOfOneDepthAreToldApartWhenRemembered) {
  constexpr size_t kPaths = 64;
  std::vector<TraceRef> traces;
  const volatile size_t rounds = 3;  // so that the loop stays one call
  for (size_t i = 0; i < rounds * kPaths; ++i) {
    descend(i % kPaths, 6);
    traces.push_back(TraceRef{taken});
  }
  EXPECT_EQ(std::set(traces.begin(), traces.end()).size(), kPaths);
  for (size_t i = kPaths; i < traces.size(); ++i) EXPECT_EQ(traces[i], traces[i - kPaths]);
  EXPECT_EQ(traceById(traces[5]->id), traces[5]);
  EXPECT_EQ(traceById(0), nullptr);
}

TEST(Trace, ThreadsShareEqualTraces) {
  std::vector<TraceRef> traces(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(traces.size());
    for (TraceRef& trace : traces) threads.emplace_back([&trace] { trace = hostTrace(); });
  }
  EXPECT_THAT(traces, testing::Each(testing::AllOf(traces[0], testing::NotNull())));
}

TEST(Trace, EverNewStacksDoNotPileUp) {
  for (uint32_t path = 0; path < 40000; ++path) descend(path, 16);
  EXPECT_EQ(traceById(34000), nullptr);
  EXPECT_THAT(Symbolizer({}).locate(*taken).frame, isAt("takeInlined", "trace_test.cpp", kInlinedLine));
}

TEST(Trace, AnUnloadedLibraryKeepsItsNames) {
  void* plugin = dlopen(PLUGIN, RTLD_NOW);
  ASSERT_NE(plugin, nullptr);
  reinterpret_cast<int (*)(int (*)())>(dlsym(plugin, "callBack"))([] {
    take();
    return 0;
  });
  dlclose(plugin);
  ASSERT_EQ(dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD), nullptr);
  const std::vector<Frame> stack = Symbolizer({}).locate(*taken).stack;
  const auto frame = std::ranges::find(stack, "callBack", &Frame::function);
  ASSERT_NE(frame, stack.end());
  EXPECT_THAT(*frame, isAt("callBack", "plugin.cpp", 2));
}

}  // namespace
}  // namespace wavetank::report
