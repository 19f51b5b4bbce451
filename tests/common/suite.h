// A small test runner for HIP programs, where GoogleTest would be compiled twice for each file.
//
//   PROGRAM [--list] [TEXT...]    runs the tests whose names contain any TEXT, or all of them
//
// GTEST_TOTAL_SHARDS and GTEST_SHARD_INDEX pick a part of them, as they do in GoogleTest.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace wavetank::test {

class Suite {
 public:
  static Suite& instance() {
    static Suite suite;
    return suite;
  }

  bool add(std::string name, std::function<void()> body) {
    tests_.push_back({std::move(name), std::move(body)});
    return true;
  }

  // Fails the running test, which goes on.
  void fail(const std::string& message) {
    if (++failures_ <= kFailuresShown) std::printf("FAIL %s: %s\n", running_.c_str(), message.c_str());
  }

  int run(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::vector<std::string> filters(argv + 1, argv + argc);
    const bool listOnly = !filters.empty() && filters.front() == "--list";
    if (listOnly) filters.erase(filters.begin());

    keepOwnShard();
    int ran = 0;
    int failed = 0;
    for (const Test& test : tests_) {
      const auto selects = [&](const std::string& text) { return test.name.find(text) != std::string::npos; };
      if (!filters.empty() && std::none_of(filters.begin(), filters.end(), selects)) continue;
      ++ran;
      if (listOnly) {
        std::puts(test.name.c_str());
      } else if (!passes(test)) {
        ++failed;
      }
    }
    if (!listOnly) std::printf("%d of %d tests passed\n", ran - failed, ran);
    return ran > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  static constexpr int kFailuresShown = 3;

  struct Test {
    std::string name;
    std::function<void()> body;
  };

  // Neighbours stay together, since they often share a kernel.
  void keepOwnShard() {
    const char* total = std::getenv("GTEST_TOTAL_SHARDS");
    const char* index = std::getenv("GTEST_SHARD_INDEX");
    if (total == nullptr || index == nullptr) return;
    const auto start = [&](size_t shard) {
      return tests_.begin() + std::min(tests_.size(), tests_.size() * shard / std::stoul(total));
    };
    tests_ = std::vector<Test>(start(std::stoul(index)), start(std::stoul(index) + 1));
  }

  bool passes(const Test& test) {
    running_ = test.name;
    failures_ = 0;
    test.body();
    if (failures_ > kFailuresShown) std::printf("     and %d more\n", failures_ - kFailuresShown);
    return failures_ == 0;
  }

  std::vector<Test> tests_;
  std::string running_;
  int failures_ = 0;
};

inline void addTest(std::string name, std::function<void()> body) {
  Suite::instance().add(std::move(name), std::move(body));
}

inline void fail(const std::string& message) { Suite::instance().fail(message); }

inline int runTests(int argc, char** argv) { return Suite::instance().run(argc, argv); }

template <class T>
void expectEqual(const std::string& what, T got, T expected) {
  if (got != expected) fail(what + " is " + std::to_string(got) + ", expected " + std::to_string(expected));
}

// `expected` gives the value for each index.
template <class T, class Expected>
void expectEach(const std::string& what, const std::vector<T>& got, Expected expected) {
  for (unsigned i = 0; i < got.size(); ++i) {
    const T value = expected(i);
    if (got[i] != value) expectEqual(what + "[" + std::to_string(i) + "]", got[i], value);
  }
}

template <class T>
void expectSame(const std::string& what, const std::vector<T>& got, const std::vector<T>& expected) {
  expectEach(what, got, [&](unsigned i) { return expected.at(i); });
}

}  // namespace wavetank::test

#define TEST(name)                                                                   \
  void name##Test();                                                                 \
  const bool name##Added = wavetank::test::Suite::instance().add(#name, name##Test); \
  void name##Test()
