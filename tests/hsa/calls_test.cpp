// Signals, memory and executables. But for the tests named Refuse, this is correct use.
#include <gmock/gmock.h>
#include <hsa/hsa_ven_amd_loader.h>

#include <array>
#include <future>
#include <numeric>
#include <set>

#include "hsa/session.h"

namespace wavetank::test {
namespace {

class Calls : public testing::Test, protected Session {};

TEST(Start, RefusesCallsOutsideItsCount) {
  uint16_t version = 0;
  EXPECT_EQ(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version), HSA_STATUS_ERROR_NOT_INITIALIZED);
  ok(hsa_init());
  ok(hsa_init());
  ok(hsa_shut_down());
  ok(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version));
  EXPECT_EQ(version, 1);
  ok(hsa_shut_down());
  EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
}

TEST_F(Calls, RefuseAChildThatWasForkedLate) {
  const hsa_signal_t signal = makeSignal();
  const auto inChild = [&] {
    hsa_signal_t other{};
    const bool isRefused = hsa_signal_create(0, 0, nullptr, &other) == HSA_STATUS_ERROR &&
                           hsa_executable_freeze(executable, nullptr) == HSA_STATUS_ERROR &&
                           hsa_init() == HSA_STATUS_ERROR;
    _exit(isRefused && hsa_signal_destroy(signal) == HSA_STATUS_SUCCESS ? 0 : 1);
  };
  EXPECT_EXIT(inChild(), testing::ExitedWithCode(0), "hsa_signal_create: this process was forked");
}

TEST_F(Calls, ComputeWithSignals) {
  const hsa_signal_t signal = makeSignal(12);
  hsa_signal_add_relaxed(signal, 3);
  hsa_signal_and_scacquire(signal, 6);
  hsa_signal_or_screlease(signal, 8);
  hsa_signal_xor_scacq_screl(signal, 3);
  hsa_signal_subtract_acq_rel(signal, 20);
  EXPECT_EQ(hsa_signal_cas_relaxed(signal, 5, 9), -7);
  EXPECT_EQ(hsa_signal_cas_relaxed(signal, -7, 9), -7);
  EXPECT_EQ(hsa_signal_exchange_scacquire(signal, INT64_MAX), 9);
  hsa_signal_add_relaxed(signal, 1);
  EXPECT_EQ(hsa_signal_load_scacquire(signal), INT64_MIN);
}

TEST_F(Calls, WaitForAnyOfSeveralSignals) {
  std::array signals{makeSignal(5), makeSignal(5), makeSignal(5)};
  std::array conditions{HSA_SIGNAL_CONDITION_NE, HSA_SIGNAL_CONDITION_LT, HSA_SIGNAL_CONDITION_GTE};
  std::array<int64_t, 3> values{5, 5, 6};
  int64_t found = 0;
  const auto waitFor = [&](uint64_t ticks) {
    return hsa_amd_signal_wait_any(3, signals.data(), conditions.data(), values.data(), ticks,
                                   HSA_WAIT_STATE_BLOCKED, &found);
  };
  EXPECT_EQ(waitFor(1000), UINT32_MAX);
  const auto other = std::async([&] { hsa_signal_store_screlease(signals[2], 8); });
  EXPECT_EQ(waitFor(UINT64_MAX), 2);
  EXPECT_EQ(found, 8);
  other.wait();

  hsa_signal_group_t group{};
  hsa_signal_t which{};
  ok(hsa_signal_group_create(3, signals.data(), 1, &cpu, &group));
  ok(hsa_signal_group_wait_any_scacquire(group, conditions.data(), values.data(), HSA_WAIT_STATE_ACTIVE,
                                         &which, &found));
  EXPECT_EQ(which.handle, signals[2].handle);
  ok(hsa_signal_group_destroy(group));
}

TEST_F(Calls, RunAHandlerThatReadsAKernelsResult) {
  struct Handover {
    int* memory;
    hsa_signal_t read = makeSignal();
    int sum = 0;
  } handover{onHost()};
  const hsa_signal_t done = makeSignal();
  const auto handler = [](int64_t /*value*/, void* data) {
    auto& given = *static_cast<Handover*>(data);
    given.sum = std::accumulate(given.memory, given.memory + kItems, 0);
    hsa_signal_store_screlease(given.read, 0);
    return false;
  };
  ok(hsa_amd_signal_async_handler(done, HSA_SIGNAL_CONDITION_LT, 1, handler, &handover));
  submit(makeQueue(), dispatch("fill", {handover.memory, nullptr, 2}, done));
  await(handover.read);
  EXPECT_EQ(handover.sum, 2 * kItems);
}

TEST_F(Calls, CopyARectangle) {
  int* from = onHost();
  int* to = onGpu();
  std::iota(from, from + kItems, 0);
  const hsa_pitched_ptr_t source{from, 32, 0};
  const hsa_pitched_ptr_t target{to, 16, 0};
  const hsa_dim3_t sourceOffset{8, 1, 0};
  const hsa_dim3_t targetOffset{4, 0, 0};
  const hsa_dim3_t range{8, 2, 1};
  const hsa_signal_t done = makeSignal();
  ok(hsa_amd_memory_async_copy_rect(&target, &targetOffset, &source, &sourceOffset, &range, gpu,
                                    hsaHostToDevice, 0, nullptr, done));
  await(done);
  EXPECT_THAT(contentsOf(to, 8), testing::ElementsAre(0, 10, 11, 0, 0, 18, 19, 0));
}

TEST_F(Calls, LockOverlappingRanges) {
  std::vector<int> memory(2 * size_t{kItems}, 1);
  int* middle = memory.data() + kItems / 2;
  void* reached = nullptr;
  ok(hsa_amd_memory_lock(memory.data(), kBytes, nullptr, 0, &reached));
  ok(hsa_amd_memory_lock(middle, kBytes, nullptr, 0, &reached));
  ok(hsa_amd_memory_unlock(memory.data()));
  hsa_queue_t* queue = makeQueue();
  submit(queue, dispatch("add", {static_cast<int*>(reached), reached, 1}));
  finish(queue);
  ok(hsa_amd_memory_unlock(middle));
  EXPECT_EQ(std::accumulate(memory.begin(), memory.end(), 0), 3 * kItems);
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  ok(hsa_amd_pointer_info(middle, &info, nullptr, nullptr, nullptr));
  EXPECT_EQ(info.type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

TEST_F(Calls, RefuseToWriteLockedMemoryThatIsReadOnly) {
  static constexpr std::array<int, 4> kTable{1, 2, 3, 4};
  void* table = nullptr;
  ok(hsa_amd_memory_lock(const_cast<int*>(kTable.data()), sizeof kTable, nullptr, 0, &table));
  std::array<int, 4> copied{};
  EXPECT_EQ(hsa_memory_copy(table, copied.data(), sizeof kTable), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(hsa_amd_memory_fill(table, 0, kTable.size()), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  ok(hsa_memory_copy(copied.data(), table, sizeof kTable));
  EXPECT_EQ(copied, kTable);
  ok(hsa_amd_memory_unlock(table));
}

TEST_F(Calls, DescribeAPointerAndTellOfItsFree) {
  int* memory = onGpu();
  int frees = 0;
  ok(hsa_amd_pointer_info_set_userdata(memory, &frees));
  ok(hsa_amd_register_deallocation_callback(
      memory + 1, [](void*, void* count) { ++*static_cast<int*>(count); }, &frees));
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  ok(hsa_amd_pointer_info(memory + 5, &info, nullptr, nullptr, nullptr));
  EXPECT_THAT(info, testing::FieldsAre(sizeof info, HSA_EXT_POINTER_TYPE_HSA, memory, nullptr, kBytes, &frees,
                                       testing::FieldsAre(gpu.handle),
                                       HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED));
  ok(hsa_amd_memory_pool_free(memory));
  EXPECT_EQ(frees, 1);
}

TEST_F(Calls, ShareMemoryButRefuseToShareItOnward) {
  int* memory = onGpu();
  hsa_amd_ipc_memory_t handle{};
  void* attached = nullptr;
  ok(hsa_amd_ipc_memory_create(memory, kBytes, &handle));
  ok(hsa_amd_ipc_memory_attach(&handle, kBytes, 1, &gpu, &attached));
  EXPECT_EQ(hsa_amd_ipc_memory_create(attached, kBytes, &handle), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  ok(hsa_amd_memory_fill(memory, 7, 1));
  int seen = 0;
  ok(hsa_memory_copy(&seen, attached, sizeof seen));
  EXPECT_EQ(seen, 7);
  ok(hsa_amd_ipc_memory_detach(attached));
}

TEST_F(Calls, ListSymbolsAndFindTheirExecutable) {
  std::set<std::string> names;
  const auto addName = [](hsa_executable_t, hsa_executable_symbol_t symbol, void* set) {
    std::string name(
        infoOf<uint32_t>(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH),
        ' ');
    ok(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, name.data()));
    static_cast<std::set<std::string>*>(set)->insert(name);
    return HSA_STATUS_SUCCESS;
  };
  ok(hsa_executable_iterate_symbols(executable, addName, &names));
  EXPECT_THAT(names, testing::IsSupersetOf({"fill.kd", "reverse.kd", "offset"}));
  EXPECT_EQ(symbolInfo<uint32_t>("reverse.kd", HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE), kBytes);

  hsa_ven_amd_loader_1_00_pfn_t loader{};
  hsa_executable_t owner{};
  ok(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader));
  ok(loader.hsa_ven_amd_loader_query_executable(
      symbolInfo<void*>("fill.kd", HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT), &owner));
  EXPECT_EQ(owner.handle, executable.handle);
}

TEST_F(Calls, RefuseBadCodeAndStaleHandles) {
  hsa_code_object_reader_t reader{};
  hsa_executable_t fresh{};
  ok(hsa_code_object_reader_create_from_memory(code.data(), code.size() / 2, &reader));
  ok(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr, &fresh));
  EXPECT_EQ(hsa_executable_load_agent_code_object(fresh, gpu, reader, nullptr, nullptr),
            HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  EXPECT_EQ(hsa_executable_load_agent_code_object(executable, gpu, reader, nullptr, nullptr),
            HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
  EXPECT_EQ(hsa_code_object_reader_create_from_file(-1, &reader), HSA_STATUS_ERROR_INVALID_FILE);
  hsa_executable_symbol_t symbol{};
  EXPECT_EQ(hsa_executable_get_symbol_by_name(executable, "nothing.kd", &gpu, &symbol),
            HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
  ok(hsa_executable_destroy(executable));
  EXPECT_EQ(hsa_executable_freeze(executable, nullptr), HSA_STATUS_ERROR_INVALID_EXECUTABLE);

  const hsa_signal_t signal = makeSignal();
  ok(hsa_signal_destroy(signal));
  EXPECT_EQ(hsa_signal_destroy(signal), HSA_STATUS_ERROR_INVALID_SIGNAL);
  int* memory = onGpu();
  EXPECT_EQ(hsa_memory_copy(memory + 1, code.data(), kBytes), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(hsa_memory_free(memory + 1), HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

}  // namespace
}  // namespace wavetank::test
