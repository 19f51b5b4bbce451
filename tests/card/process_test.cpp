// Whole runs with the nvidia engine, on the mock driver: see scenarios.hip.
#include <fmt/core.h>

#include <csignal>

#include "cli/messages.h"

namespace wavetank::test {
namespace {

using testing::_;
using testing::AllOf;
using testing::ContainsRegex;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

// `calls NAME` counts the driver's calls of that name since `forget`.
Outcome withMock(const std::string& script) {
  return shell(
      R"(ulimit -c 0; export LD_LIBRARY_PATH="$PROGRAMS/mock" WAVETANK_ENGINE=nvidia MOCK_CUDA_LOG="$SCRATCH/log"
    calls() { grep -c "^$1" "$MOCK_CUDA_LOG" || true; }; forget() { rm "$MOCK_CUDA_LOG"; }; )" +
      script);
}

Outcome run(const std::string& scenario, const std::string& variables = "") {
  return withMock(variables + " exec wavetank run ./card-scenarios " + scenario);
}

Outcome check(const std::string& scenario) {
  return withMock("exec wavetank check ./card-scenarios " + scenario);
}

TEST(Start, SaysWhatIsMissing) {
  const std::string scenario = "launch-often";
  EXPECT_THAT(
      withMock(R"(: >"$SCRATCH/libcuda.so.1"; LD_LIBRARY_PATH="$SCRATCH" wavetank run ./card-scenarios )" +
               scenario),
      refuses(125, "there is no NVIDIA driver"));
  EXPECT_THAT(run(scenario, "MOCK_CUDA_VERSION=11080"),
              refuses(125, "driver is too old: it is for CUDA 11.8"));
  EXPECT_THAT(run(scenario, "MOCK_CUDA_CARDS=0"), refuses(125, "there is no NVIDIA card"));
  EXPECT_THAT(run(scenario, "MOCK_CUDA_CAPABILITY=61"), refuses(125, "card is too old: Mock Card"));
  EXPECT_THAT(withMock("MOCK_CUDA_CARDS=0 wavetank check ./card-scenarios " + scenario),
              FieldsAre(125, "", says("there is no NVIDIA card")));
}

TEST(Start, HsaCannotShareACardsMemory) {
  EXPECT_THAT(withMock("wavetank run ../hsa/hsa_api_test --gtest_filter=Calls.ShareMemory*"),
              FieldsAre(kErrorFinding, _, says("hsa_amd_ipc_memory_create", "a card's memory")));
}

TEST(Start, DoctorNamesTheCard) {
  const Outcome withCard = withMock("wavetank doctor");
  EXPECT_THAT(
      withCard.output,
      ContainsRegex(
          "ok +nvidia engine Mock Card .compute capability 9.0, 4 GiB., with a driver for CUDA 13.0"));
  EXPECT_THAT(
      withMock("MOCK_CUDA_CARDS=0 wavetank doctor"),
      FieldsAre(withCard.status, ContainsRegex("missing +nvidia engine there is no NVIDIA card"), ""));
}

TEST(Driver, AFailureNamesItsCall) {
  for (const std::string call : {"cuStreamCreate", "cuMemAddressReserve", "cuMemMap", "cuMemHostRegister",
                                 "cuLinkAddData", "cuModuleLoadData", "cuLaunchKernel", "cuMemcpyDtoHAsync"})
    EXPECT_THAT(run("launch-often", "MOCK_CUDA_FAIL=" + call),
                refuses(125, call + " gives CUDA_ERROR_UNKNOWN"));
}

class SelfChecking : public testing::TestWithParam<const char*> {};

TEST_P(SelfChecking, Passes) { EXPECT_THAT(run(GetParam(), "MOCK_CUDA_MEMORY_MIB=256"), prints("")); }

INSTANTIATE_TEST_SUITE_P(Scenarios, SelfChecking,
                         testing::Values("every-kind-of-memory", "streams-keep-their-order",
                                         "callbacks-and-queries", "graph-with-branches", "many-threads",
                                         "misaligned-fills", "run-out-of-memory", "reuse-in-stream-order",
                                         "grid-too-tall-for-cuda"));

TEST(Launch, AddsNoWorkForTheCard) {
  EXPECT_THAT(withMock(R"sh(wavetank run ./card-scenarios launch-often
    echo $(calls cuLaunchKernel) $(calls cuEventRecord) $(calls cuModuleLoadData); test $(calls cu) -lt 600)sh"),
              prints("500 0 1\n"));
}

TEST(Launch, HasAWarpForEachWaveAndAllItsLds) {
  EXPECT_THAT(withMock(R"(wavetank run ./card-scenarios largest-group; grep ^launch: "$MOCK_CUDA_LOG")"),
              prints("launch: 512 threads, 65536 shared bytes\n"));
  EXPECT_THAT(run("largest-group", "MOCK_CUDA_SHARED=49152").errors,
              says("needs 65536 bytes of LDS", "49152"));
}

TEST(Launch, IsCountedByStatistics) {
  EXPECT_THAT(withMock("wavetank run --stats ./card-scenarios launch-often"),
              FieldsAre(0, "", ContainsRegex("500 +nvidia .* store")));
}

TEST(Launch, WorksUnderASchedule) {
  EXPECT_THAT(withMock("wavetank run --schedule late ./card-scenarios graph-with-branches"), prints(""));
}

TEST(Launch, MayCallTheHostWhileTheDriverIsBusy) {
  EXPECT_THAT(run("call-the-host"), prints("mock 1\nmock 2\nmock 3\n"));
}

TEST(Cache, ServesOnlyTheSameKernelCardAndDriver) {
  EXPECT_THAT(
      withMock(
          R"(assembled() { env "$@" ./card-scenarios launch-often 2>/dev/null; calls cuLinkComplete; forget; }
    assembled wavetank run; assembled wavetank run
    assembled MOCK_CUDA_VERSION=13010 wavetank run; assembled MOCK_CUDA_CAPABILITY=80 wavetank run
    assembled wavetank check
    for entry in "$SCRATCH"/wavetank/nvidia/*; do echo damage >>"$entry"; done; assembled wavetank run)"),
      prints("1\n0\n1\n1\n1\n1\n"));
}

TEST(Cache, KeepsWhatExplainsAStop) {
  const Outcome twice = withMock(
      "wavetank run ./card-scenarios trap 2>/dev/null; forget; wavetank run ./card-scenarios trap; "
      "calls cuLinkComplete");
  EXPECT_THAT(twice, FieldsAre(0, "0\n", says("aborted", markedLine("trap"))));
}

TEST(Cache, CanLeaveMachineCodeToTheDriver) {
  EXPECT_THAT(
      withMock(
          "WAVETANK_LOAD_PTX=1 wavetank run ./card-scenarios launch-often; calls cuLink; calls cuLaunch"),
      prints("0\n500\n"));
}

TEST(Dump, LeavesThePtx) {
  EXPECT_THAT(withMock(R"(WAVETANK_DUMP="$SCRATCH/dump" wavetank run ./card-scenarios launch-often
    grep -c '\.entry' "$SCRATCH"/dump/_Z5store*.ptx)"),
              prints("1\n"));
}

TEST(Fault, NamesTheKernelAndSaysToCheck) {
  EXPECT_THAT(run("fault-alone"),
              FieldsAre(kAborted, "",
                        AllOf(says("kernel store(", "CUDA_ERROR_ILLEGAL_ADDRESS", "wavetank check"),
                              Not(HasSubstr("bystander")))));
  EXPECT_THAT(run("fault-in-company"),
              FieldsAre(kAborted, "", says("one of 2 kernels", "bystander(", "store(", "wavetank check")));
}

TEST(Fault, ThatAKernelAccountsForHasItsLine) {
  EXPECT_THAT(run("trap"), FieldsAre(kAborted, "",
                                     says("kernel giveUp(", markedLine("trap"), "block (2, 0, 0), wave 1",
                                          "wavetank check")));
}

TEST(Check, FindsBadAccessesWithTheirLines) {
  EXPECT_THAT(check("overrun"), FieldsAre(kErrorFinding, "",
                                          says("out-of-bounds", "writes 8 bytes", "32-byte device allocation",
                                               markedLine("store"))));
  EXPECT_THAT(check("use-after-free"),
              FieldsAre(kErrorFinding, "", says("use-after-free", markedLine("store"), markedLine("freed"))));
  EXPECT_THAT(check("fault-in-company"),
              FieldsAre(kErrorFinding, "", says("invalid-pointer", "null pointer")));
}

TEST(Check, KeepsTheChecksOfCalls) {
  EXPECT_THAT(check("free-twice"), FieldsAre(kErrorFinding, "", says("invalid-free")));
}

TEST(Check, PassesCorrectProgramsAndSaysWhatWasOff) {
  for (const char* scenario : {"every-kind-of-memory", "call-the-host"})
    EXPECT_THAT(check(scenario), FieldsAre(0, _, says("checks are off", "stream-race", "lds-race")))
        << scenario;
  EXPECT_THAT(
      withMock(R"(wavetank check --report "$SCRATCH/r.json" ./card-scenarios every-kind-of-memory 2>/dev/null
    cat "$SCRATCH/r.json")")
          .output,
      HasSubstr("checks are off with the nvidia engine: uninitialized-read"));
}

}  // namespace
}  // namespace wavetank::test
