// Modules and launches. A "cubin" is the PTX itself, and a kernel does what its Script says.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <span>
#include <thread>
#include <utility>

#include "card/acts.h"
#include "card/mock/mock.h"
#include "ptx/launch_block.h"

namespace wavetank::cuda {

struct Link {
  std::string text;
};

struct Module {
  Function function;
};

namespace {

using mock::accept;
using mock::serve;
using test::Act;

constexpr unsigned kMostThreads = 1024;

// Under code object v4 the three global offsets come first among the hidden arguments.
struct Parameter {
  ptx::LaunchBlock block;
  test::Script script;
  std::array<uint64_t, 3> globalOffsets;
  uint64_t hostcallBuffer;
};

struct Fault {};

template <class T>
T* reach(Address start, size_t count = 1) {
  std::byte* bytes = mock::cardBytes(start, count * sizeof(T));
  if (!bytes) bytes = mock::pinnedBytes(start, count * sizeof(T));
  if (!bytes) throw Fault();
  return reinterpret_cast<T*>(bytes);
}

void add(const ptx::LaunchBlock& block, Address address, uint64_t value) {
  const auto holds = [&](const ptx::Range& range) {
    return address >= range.start && address + 8 <= range.end;
  };
  if (block.ranges == 0 ||
      std::ranges::any_of(std::span(reach<ptx::Range>(block.ranges, block.rangeCount), block.rangeCount),
                          holds)) {
    *reach<uint64_t>(address) += value;
    return;
  }
  ptx::Miss& miss = *reach<ptx::Miss>(block.misses);
  miss.count += 1;
  miss.address = address;
  miss.item = 5;
}

using Slot = std::array<uint64_t, 8>;

// What lane 0 of a wave does in AMD's device library. The driver's lock is held all the while.
Slot callHost(Address bufferAddress, uint32_t service, const Slot& request) {
  struct Buffer {
    Address headers, payloads, doorbell;
    uint64_t freeStack, readyStack, indexMask;
  };
  struct Header {
    uint64_t next, activeLanes;
    uint32_t service, control;
  };
  Buffer& buffer = *reach<Buffer>(bufferAddress);
  const uint64_t packet = buffer.freeStack;
  Header& header = *reach<Header>(buffer.headers + (packet & buffer.indexMask) * sizeof(Header));
  Slot& slot = *reach<Slot>(buffer.payloads + (packet & buffer.indexMask) * sizeof(Slot) * ir::kWaveSize);
  buffer.freeStack = header.next;
  slot = request;
  header = {.next = buffer.readyStack, .activeLanes = 1, .service = service, .control = 1};
  std::atomic_ref(buffer.readyStack) = packet;
  while (std::atomic_ref(header.control) != 0) std::this_thread::yield();
  header.next = std::exchange(buffer.freeStack, packet + buffer.indexMask + 1);
  return slot;
}

void run(const Parameter& parameter, std::array<uint64_t, 3> grid) {
  const ptx::LaunchBlock& block = parameter.block;
  const auto [act, address, value] = parameter.script;
  switch (act) {
    case Act::Add: return add(block, address, value);
    case Act::CountGroups: {
      const uint64_t groups = grid[0] * grid[1] * grid[2];
      add(block, address, groups);
      for (size_t axis = 0; axis < grid.size(); ++axis)
        add(block, address + 8, groups * block.firstGroup[axis] + groups * (grid[axis] - 1) / 2);
      return;
    }
    case Act::Stop:
      *reach<ptx::Stop>(block.stop) = {.claims = 1, .site = 1, .address = 0, .group = {2, 0, 0}, .wave = 1};
      return mock::crash(Result::LaunchFailed);
    case Act::Print: {
      constexpr uint64_t kWholeMessageOfFourWords = 3 | 4 << 5;
      Slot request{kWholeMessageOfFourWords, 0, 0, 0, value};
      std::memcpy(&request[2], "mock %lu\n", sizeof "mock %lu\n");
      callHost(parameter.hostcallBuffer, 2, request);
      return;
    }
    case Act::Allocate: *reach<uint64_t>(address) = callHost(parameter.hostcallBuffer, 3, {0, value})[0];
  }
}

}  // namespace

Result cuLinkCreate_v2(unsigned /*count*/, JitOption* /*options*/, void** /*values*/, Link** link) {
  return accept("cuLinkCreate", [&] { *link = new Link; });
}

Result cuLinkAddData_v2(Link* link, JitInput /*input*/, void* data, size_t /*bytes*/, const char* /*name*/,
                        unsigned /*count*/, JitOption* /*options*/, void** /*values*/) {
  return accept("cuLinkAddData", [&] { link->text = static_cast<const char*>(data); });
}

Result cuLinkComplete(Link* link, void** cubin, size_t* bytes) {
  return accept("cuLinkComplete", [&] {
    *cubin = link->text.data();
    *bytes = link->text.size() + 1;
  });
}

Result cuLinkDestroy(Link* link) {
  return accept("cuLinkDestroy", [&] { delete link; });
}

Result cuModuleLoadData(Module** module, const void* image) {
  return serve("cuModuleLoadData", [&] {
    const char* entry = std::strstr(static_cast<const char*>(image), ".entry");
    const char* size = entry != nullptr ? std::strchr(entry, '[') : nullptr;
    if (size == nullptr) return Result::InvalidPtx;
    *module = new Module{{.parameterBytes = std::strtoul(size + 1, nullptr, 10)}};
    return Result::Success;
  });
}

Result cuModuleUnload(Module* module) {
  return accept("cuModuleUnload", [&] { delete module; });
}

Result cuModuleGetFunction(Function** function, Module* module, const char* /*name*/) {
  return accept("cuModuleGetFunction", [&] { *function = &module->function; });
}

Result cuFuncGetAttribute(int* value, FunctionAttribute /*attribute*/, Function* /*function*/) {
  return accept("cuFuncGetAttribute", [&] { *value = 0; });
}

Result cuFuncSetAttribute(Function* function, FunctionAttribute /*attribute*/, int value) {
  return serve("cuFuncSetAttribute", [&] {
    int most = 0;
    cuDeviceGetAttribute(&most, DeviceAttribute::SharedBytesByOptIn, 0);
    if (value > most) return Result::InvalidValue;
    function->mostSharedBytes = value;
    return Result::Success;
  });
}

Result cuLaunchKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                      unsigned blockY, unsigned blockZ, unsigned sharedBytes, Stream* stream,
                      void** parameters, void** /*extra*/) {
  return serve("cuLaunchKernel", [&] {
    if (gridX > kMaxGrid[0] || gridY > kMaxGrid[1] || gridZ > kMaxGrid[2] || blockX > kMostThreads ||
        blockY * blockZ != 1 || sharedBytes > function->mostSharedBytes)
      return Result::InvalidValue;
    mock::log("launch: " + std::to_string(blockX) + " threads, " + std::to_string(sharedBytes) +
              " shared bytes");
    Parameter parameter{};
    std::memcpy(static_cast<void*>(&parameter), parameters[0],
                std::min(function->parameterBytes, sizeof parameter));
    stream->pending.emplace_back([=] {
      try {
        run(parameter, {gridX, gridY, gridZ});
      } catch (const Fault&) {
        mock::crash(Result::IllegalAddress);
      }
    });
    return Result::Success;
  });
}

}  // namespace wavetank::cuda
