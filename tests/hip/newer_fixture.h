// Calls to the three libraries by name. CI has no headers of HIP 6 or 7, so the types are wavetank's, which
// abi_test.cpp holds to AMD's where it can. The codes expected are those of AMD's sources for that ABI.
#pragma once

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "api/hip/abi.h"
#include "common/surroundings.h"

#define EXPECT_OK(call) EXPECT_EQ(call, hipSuccess)
#define ASSERT_OK(call) ASSERT_EQ(call, hipSuccess)

constexpr size_t kNone = 0;
constexpr size_t kOne = 1;

class Hip {
 public:
  explicit Hip(int abi) : library_(dlopen(("libamdhip64.so." + std::to_string(abi)).c_str(), RTLD_NOW)) {}

  void* find(const char* name) const { return dlsym(library_, name); }
  bool has(const char* name, const char* version) const { return dlvsym(library_, name, version) != nullptr; }

  // Nothing converts the arguments, so each must have the width of its parameter.
  template <class... Arguments>
  hipError_t operator()(const char* name, Arguments... arguments) const {
    return reinterpret_cast<hipError_t (*)(Arguments...)>(find(name))(arguments...);
  }

  // What a call gives through its first parameter.
  template <class Result, class... Arguments>
  Result get(const char* name, Arguments... arguments) const {
    Result result{};
    EXPECT_OK((*this)(name, &result, arguments...)) << name;
    return result;
  }

  // Zeros that both sides can reach. They last until the program ends.
  int* ints(size_t count) const { return get<int*>("hipHostMalloc", count * sizeof(int), 0); }
  hipStream_t stream() const { return get<hipStream_t>("hipStreamCreate"); }
  hipGraph_t graph() const { return get<hipGraph_t>("hipGraphCreate", 0); }

  // Of programs/module.hip.
  static std::string modulePath() { return wavetank::test::programsFolder() / "module_v4_bundle"; }
  hipFunction_t kernel(const char* name) const {
    return get<hipFunction_t>("hipModuleGetFunction", get<hipModule_t>("hipModuleLoad", modulePath().c_str()),
                              name);
  }

  void run(hipGraph_t graph) const {
    auto* const exec = get<hipGraphExec_t>("hipGraphInstantiateWithFlags", graph, kNone);
    EXPECT_OK((*this)("hipGraphLaunch", exec, nullptr));
    EXPECT_OK((*this)("hipDeviceSynchronize"));
    EXPECT_OK((*this)("hipGraphExecDestroy", exec));
  }

  std::vector<int> typesOf(hipGraph_t graph) const {
    std::vector<hipGraphNode_t> nodes(16);
    size_t count = nodes.size();
    EXPECT_OK((*this)("hipGraphGetNodes", graph, nodes.data(), &count));
    std::vector<int> types(count);
    for (size_t i = 0; i < count; ++i) EXPECT_OK((*this)("hipGraphNodeGetType", nodes[i], &types[i]));
    return types;
  }

 private:
  void* library_;
};

inline std::vector<int> valuesAt(const int* data, size_t count) { return {data, data + count}; }
