// NVIDIA's driver, found with dlopen, and the card that wavetank would use.
#pragma once

#include <string>

#include "cuda/abi.h"

namespace wavetank::cuda {

template <class Signature>
struct Entry;

template <class... Parameters>
struct Entry<Result(Parameters...)> {
  const char* name;
  Result (*function)(Parameters...) = nullptr;

  Result operator()(Parameters... arguments) const { return function(arguments...); }
};

struct Driver {
#define CALL(name, suffix, ...) Entry<Result(__VA_ARGS__)> name{#name};
#include "cuda/calls.def"
#undef CALL

  int version = 0;   // 12010 for CUDA 12.1
  std::string file;  // its real path, which names the release

  // Loads and starts it, for good. Throws Error if there is none, if it is too old, or if it has no card.
  static Driver open();

  std::string nameOf(Result result) const;  // "CUDA_ERROR_OUT_OF_MEMORY"
};

struct CardInfo {
  int device = 0;
  std::string name;
  int capability = 0;  // 90 for 9.0
  uint64_t memoryBytes = 0;
  uint32_t multiprocessors = 0;
  uint32_t residentThreads = 0;  // in all of them
  uint32_t sharedBytes = 0;      // the most for a block
};

// The first that CUDA_VISIBLE_DEVICES leaves. Throws Error if it cannot serve.
CardInfo findCard(const Driver& driver);

// "NVIDIA H100 (compute capability 9.0, 79 GiB), with a driver for CUDA 13.0"
std::string describe(const Driver& driver, const CardInfo& card);

}  // namespace wavetank::cuda
