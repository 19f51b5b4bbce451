// When kernels are compiled, and that nothing is lost when the compiler or its cache fails.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "engine/engine.h"
#include "ir/builder.h"
#include "support/error.h"

namespace wavetank::engine {
namespace {

namespace fs = std::filesystem;
using ir::Op;

// Adds `factor` times its id to each element of the array that Launch::arguments points to.
class Accumulate final : public ir::Program {
 public:
  explicit Accumulate(uint32_t factor) : factor_(factor) {}

  ir::Function entry() const override {
    ir::Function function;
    ir::Builder b(function);
    const ir::Value id = b.op(Op::Add, b.op(Op::Shl, b.input(ir::Input::GroupIdX), b.b32(6)), b.laneId());
    const ir::Value address =
        b.op(Op::Add, b.input(ir::Input::Arguments), b.op(Op::Shl, b.op(Op::ZExt, id), b.b32(2)));
    const ir::Value sum =
        b.op(Op::Add, b.part(b.load({}, address, b.boolean(true)), 0), b.op(Op::Mul, id, b.b32(factor_)));
    b.store({}, address, b.boolean(true), {&sum, 1});
    b.end();
    b.finish();
    return function;
  }
  ir::FunctionKey resolve(uint64_t /*address*/, const ir::Registers& /*registers*/) const override {
    throw Error("no jumps");
  }
  ir::Function function(ir::FunctionKey /*key*/) const override { throw Error("no jumps"); }

 private:
  uint32_t factor_;
};

class Compiling : public testing::Test {
 protected:
  void SetUp() override {
    if (hostVectorExtension().empty()) GTEST_SKIP() << "this CPU cannot run compiled kernels";
    std::string pattern = testing::TempDir() + "wavetank test XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
  }
  void TearDown() override { fs::remove_all(folder); }

  // A compiler that notes each start, and then runs `script`.
  fs::path compilerThat(const std::string& script) const {
    const fs::path path = folder / "compiler";
    std::ofstream(path) << "#!/bin/sh\nprintf x >> \"$0.starts\"\n" << script << '\n';
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }
  fs::path realCompiler() const { return compilerThat("exec '" COMPILER "'"); }
  uintmax_t starts() const {
    return fs::exists(folder / "compiler.starts") ? fs::file_size(folder / "compiler.starts") : 0;
  }

  // Launches until `enough`, in a new engine as a new process would, and checks the sums.
  Outcome run(Mode mode, const fs::path& compiler, uint32_t factor = 3,
              const std::function<bool(const Outcome&)>& enough = {}) const {
    const auto engine = makeCpuEngine({mode, 2, compiler, folder / "cache"});
    const auto kernel = engine->load("accumulate", std::make_unique<Accumulate>(factor));
    std::vector<uint32_t> sums(size_t{64} * 300);
    Launch launch;
    launch.gridSize[0] = sums.size();
    launch.groupSize[0] = 64;
    launch.arguments = reinterpret_cast<uint64_t>(sums.data());
    uint32_t launches = 1;
    Outcome outcome = kernel->run(launch);
    for (; enough && !enough(outcome); launches++) outcome = kernel->run(launch);
    std::vector<uint32_t> expected(sums.size());
    for (uint32_t i = 0; i < expected.size(); i++) expected[i] = launches * factor * i;
    EXPECT_TRUE(sums == expected);
    EXPECT_FALSE(outcome.fault.has_value());
    return outcome;
  }

  fs::path onlyEntry() const {
    const std::vector<fs::path> entries(fs::directory_iterator(folder / "cache" / "cpu"), {});
    EXPECT_EQ(entries.size(), 1U);
    return entries.at(0);
  }

  fs::path folder;
};

TEST_F(Compiling, AColdKernelStartsNoCompiler) {
  EXPECT_TRUE(run(Mode::Auto, realCompiler()).interpreted);
  EXPECT_EQ(starts(), 0U);
}

TEST_F(Compiling, AHotKernelChangesEnginesAndTheNextRunStartsCompiled) {
  run(Mode::Auto, realCompiler(), 3, [](const Outcome& outcome) { return !outcome.interpreted; });
  EXPECT_FALSE(run(Mode::Auto, realCompiler()).interpreted);
  EXPECT_EQ(starts(), 1U);
}

TEST_F(Compiling, TheInterpreterGoesOnWhenTheCompilerIsKilled) {
  const Outcome outcome =
      run(Mode::Auto, compilerThat("kill -KILL $$"), 3, [&](const Outcome&) { return starts() == 3; });
  EXPECT_TRUE(outcome.interpreted);
  EXPECT_FALSE(outcome.compiled);
}

TEST_F(Compiling, TheCpuEngineRestartsAKilledCompiler) {
  const fs::path compiler =
      compilerThat("[ \"$(cat \"$0.starts\")\" = x ] && kill -KILL $$\nexec '" COMPILER "'");
  EXPECT_FALSE(run(Mode::Cpu, compiler).interpreted);
  EXPECT_EQ(starts(), 2U);
}

TEST_F(Compiling, TheCpuEngineSaysWhyItCannotServe) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  EXPECT_THAT(
      [&] { run(Mode::Cpu, compilerThat("kill -SEGV $$")); },
      ThrowsMessage<Error>(HasSubstr("cannot compile accumulate: the compiler process was ended by signal")));
  EXPECT_THAT([&] { run(Mode::Cpu, folder / "absent"); }, ThrowsMessage<Error>(HasSubstr("absent")));
}

TEST_F(Compiling, NoEntryIsUsedForOtherCodeOrAnotherCompiler) {
  run(Mode::Cpu, realCompiler(), 3);
  run(Mode::Cpu, realCompiler(), 5);
  EXPECT_EQ(starts(), 2U);
  run(Mode::Cpu, compilerThat("# a later release\nexec '" COMPILER "'"), 5);
  EXPECT_EQ(starts(), 3U);
}

TEST_F(Compiling, ADamagedOrExposedEntryIsReplaced) {
  run(Mode::Cpu, realCompiler());
  const fs::path entry = onlyEntry();
  const std::vector<std::function<void()>> mishaps{
      [&] { fs::resize_file(entry, 0); },
      [&] { fs::resize_file(entry, fs::file_size(entry) - 1); },
      [&] {
        std::fstream(entry, std::ios::in | std::ios::out | std::ios::binary).seekp(40) << "\xcc\xcc\xcc";
      },
      [&] { fs::permissions(entry, fs::perms::others_write, fs::perm_options::add); },
  };
  for (const auto& mishap : mishaps) {
    const uintmax_t before = starts();
    mishap();
    run(Mode::Cpu, realCompiler());
    run(Mode::Cpu, realCompiler());
    EXPECT_EQ(starts(), before + 1);
  }
}

TEST_F(Compiling, ACacheThatCannotBeMadeCostsOnlyTime) {
  std::ofstream(folder / "cache") << "a file is in the way";
  EXPECT_TRUE(run(Mode::Cpu, realCompiler()).compiled);
}

}  // namespace
}  // namespace wavetank::engine
