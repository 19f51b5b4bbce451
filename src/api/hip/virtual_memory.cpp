// Entry points: virtual memory management.

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <ranges>
#include <span>
#include <vector>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"
#include "api/hip/older.h"
#include "api/hip/physical_memory.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

using Handle = hipMemGenericAllocationHandle_t;
using runtime::addressOf;
using runtime::kPageSize;

struct Mapping {
  size_t size = 0;
  Handle handle = nullptr;
  uint32_t device = 0;
  std::map<int, hipMemAccessFlags> access{};  // by device; none is ProtNone
};
using Mappings = std::map<uintptr_t, Mapping>;

struct Reservation {
  size_t size = 0;
  runtime::AllocationRef pages;
  Mappings mappings{};
  std::vector<runtime::AllocationRef> listed{};
};

struct Physical {
  std::unique_ptr<PhysicalMemory> memory;
  size_t references = 1;  // the program's
  size_t mappings = 0;
};

struct AddressSpace {
  std::mutex mutex;
  std::map<uintptr_t, Reservation> reservations;
  std::map<Handle, Physical> physicals;

  Handle add(std::unique_ptr<PhysicalMemory> memory) {
    return physicals.emplace(newHandle<Handle>(), Physical{std::move(memory)}).first->first;
  }

  Physical& physical(Handle handle) {
    const auto found = physicals.find(handle);
    if (found == physicals.end() || found->second.references == 0)
      reject(hipErrorInvalidValue, "the handle is null or has been released");
    return found->second;
  }

  void dropIfUnused(Handle handle) {
    if (const Physical& one = physicals.at(handle); one.references + one.mappings == 0)
      physicals.erase(handle);
  }
};

// The entry of a map by address that holds the whole range, or null.
template <class Map>
typename Map::value_type* holding(Map& map, uintptr_t address, size_t size) {
  const auto next = map.upper_bound(address);
  if (next == map.begin()) return nullptr;
  auto& entry = *std::prev(next);
  const size_t offset = address - entry.first;
  return offset < entry.second.size && size <= entry.second.size - offset ? &entry : nullptr;
}

Reservation& reservationOf(AddressSpace& space, const void* pointer, size_t size) {
  auto* found = holding(space.reservations, addressOf(pointer), size);
  if (!found || size == 0)
    reject(hipErrorInvalidValue, "the range is not inside one from hipMemAddressReserve");
  return found->second;
}

Mapping& mappingAt(AddressSpace& space, const void* pointer) {
  auto* found = holding(reservationOf(space, pointer, 1).mappings, addressOf(pointer), 1);
  if (!found) reject(hipErrorInvalidValue, "nothing is mapped at the address");
  return found->second;
}

auto wholeMappings(Mappings& mappings, const void* pointer, size_t size) {
  const uintptr_t end = addressOf(pointer) + size;
  const std::ranges::subrange range(mappings.lower_bound(addressOf(pointer)), mappings.lower_bound(end));
  uintptr_t covered = addressOf(pointer);
  for (const auto& [address, mapping] : range)
    if (address == covered) covered += mapping.size;
  if (covered != end) reject(hipErrorInvalidValue, "the range is not made of whole mappings");
  return range;
}

// One for each run of accessible mappings that touch and are of one device.
std::vector<runtime::Allocation> runsOf(const Mappings& mappings) {
  std::vector<runtime::Allocation> runs;
  for (const auto& [address, mapping] : mappings) {
    if (mapping.access.empty()) continue;
    if (runs.empty() || runs.back().base + runs.back().size != address ||
        runs.back().device != mapping.device)
      runs.push_back({.base = address,
                      .owner = runtime::Owner::OtherProcess,
                      .isVirtual = true,
                      .device = mapping.device});
    runs.back().size += mapping.size;
  }
  return runs;
}

// Makes the allocations match the mappings. Running kernels must not see one replaced, so that waits for
// them.
void relist(Reservation& reservation, bool isUnmapping) {
  std::vector<runtime::Allocation> runs = runsOf(reservation.mappings);
  std::erase_if(reservation.listed, [&](const runtime::AllocationRef& old) {
    if (std::erase_if(runs,
                      [&](const auto& run) { return run.base == old->base && run.size == old->size; }) != 0)
      return false;
    runtime::Runtime::get().synchronize();
    if (isUnmapping && memory().find(old->base) == old) freeWhenIdle(*old);
    retire(*old);
    return true;
  });
  for (runtime::Allocation& run : runs)
    reservation.listed.push_back(memory().adopt(std::move(run), reservation.pages));
  for (const auto& [address, mapping] : reservation.mappings)
    if (mapping.access.size() > mapping.access.count(static_cast<int>(mapping.device)))
      runtime::Memory::openToPeers(*memory().find(address));
}

// The pages allow what any device may do.
void protect(uintptr_t address, const Mapping& mapping) {
  static_assert(hipMemAccessFlagsProtRead == PROT_READ &&
                hipMemAccessFlagsProtReadWrite == (PROT_READ | PROT_WRITE));
  int protection = PROT_NONE;
  for (const auto& [device, flags] : mapping.access) protection |= flags;
  expect(mprotect(runtime::pointerTo(address), mapping.size, protection) == 0, hipErrorOutOfMemory);
}

hipMemAllocationProp soundProperties(const hipMemAllocationProp* given) {
  const hipMemAllocationProp properties = fromProgram(given);
  expect(properties.type == hipMemAllocationTypePinned ||
         (since(7) && properties.type == hipMemAllocationTypeUncached));
  deviceAt(properties.location);
  return properties;
}

template <class Body>
hipError_t virtualCall(const Body& body, EntryPoint entry = __builtin_FUNCTION()) {
  return call(
      [&] {
        if (!runtime::Runtime::get().sharesAddresses())
          failUnsupported("virtual memory management on an NVIDIA card");
        auto& space = global<AddressSpace>();
        const std::lock_guard lock(space.mutex);
        body(space);
      },
      entry);
}

}  // namespace

HIP_API hipError_t hipMemGetAllocationGranularity(size_t* granularity, const hipMemAllocationProp* properties,
                                                  hipMemAllocationGranularity_flags option) {
  return call([&] {
    soundProperties(properties);
    expect(option == hipMemAllocationGranularityMinimum || option == hipMemAllocationGranularityRecommended);
    required(granularity) = kPageSize;
  });
}

// The address asked for is a hint, and is not taken, since addresses are never used twice.
HIP_API hipError_t hipMemAddressReserve(void** pointer, size_t size, size_t alignment, void* /*hint*/,
                                        unsigned long long flags) {
  return virtualCall([&](AddressSpace& space) {
    expect(pointer && flags == 0);
    if (size == 0 || size % kPageSize != 0 || std::popcount(alignment) > 1)
      fail(since(7) ? hipErrorInvalidValue : hipErrorOutOfMemory);
    alignment = std::max(alignment, kPageSize);
    expect(size <= SIZE_MAX / 4 && alignment <= SIZE_MAX / 4, hipErrorOutOfMemory);
    runtime::AllocationRef pages =
        memory().allocateUnlisted(size + alignment - kPageSize, runtime::Memory::Use::Image);
    expect(pages != nullptr, hipErrorOutOfMemory);
    clearPages(pages->base, pages->size);
    const uintptr_t start = runtime::alignUp(pages->base, alignment);
    space.reservations.emplace(start, Reservation{size, std::move(pages)});
    *pointer = runtime::pointerTo(start);
  });
}

HIP_API hipError_t hipMemAddressFree(void* pointer, size_t size) {
  return virtualCall(
      [&](AddressSpace& space) {
        const Reservation& reservation = reservationOf(space, pointer, size);
        if (size != reservation.size)
          reject(hipErrorInvalidValue, "the range is only a part of a reservation");
        if (!reservation.mappings.empty()) reject(hipErrorInvalidValue, "some of the range is still mapped");
        space.reservations.erase(addressOf(pointer));
      },
      givingUp());
}

HIP_API hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* handle, size_t size,
                                const hipMemAllocationProp* given, unsigned long long flags) {
  return virtualCall([&](AddressSpace& space) {
    const hipMemAllocationProp properties = soundProperties(given);
    expect(handle && size != 0 && size % kPageSize == 0 && flags == 0);
    expect(properties.requestedHandleType == hipMemHandleTypeNone ||
               properties.requestedHandleType == hipMemHandleTypePosixFileDescriptor,
           hipErrorNotSupported);
    *handle = space.add(std::make_unique<PhysicalMemory>(properties, size));
  });
}

HIP_API hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
  return virtualCall(
      [&](AddressSpace& space) {
        --space.physical(handle).references;
        space.dropIfUnused(handle);
      },
      givingUp());
}

HIP_API hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* handle, void* pointer) {
  return virtualCall([&](AddressSpace& space) {
    required(handle) = mappingAt(space, pointer).handle;
    ++space.physicals.at(*handle).references;
  });
}

HIP_API hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                           hipMemGenericAllocationHandle_t handle) {
  return virtualCall(
      [&](AddressSpace& space) { giveToProgram(properties, space.physical(handle).memory->properties()); });
}

HIP_API hipError_t hipMemMap(void* pointer, size_t size, size_t offset,
                             hipMemGenericAllocationHandle_t handle, unsigned long long flags) {
  return virtualCall([&](AddressSpace& space) {
    Physical& physical = space.physical(handle);
    const uintptr_t address = addressOf(pointer);
    expect(offset == 0 && flags == 0 && (address | size) % kPageSize == 0 && size <= physical.memory->size());
    Mappings& mappings = reservationOf(space, pointer, size).mappings;
    if (holding(mappings, address, 1) ||
        mappings.lower_bound(address) != mappings.lower_bound(address + size))
      reject(hipErrorInvalidValue, "some of the range is mapped already");
    physical.memory->mapAt(address, size);
    ++physical.mappings;
    mappings.emplace(address,
                     Mapping{size, handle, static_cast<uint32_t>(physical.memory->properties().location.id)});
  });
}

HIP_API hipError_t hipMemUnmap(void* pointer, size_t size) {
  return virtualCall(
      [&](AddressSpace& space) {
        Reservation& reservation = reservationOf(space, pointer, size);
        const auto range = wholeMappings(reservation.mappings, pointer, size);
        for (auto& [address, mapping] : range) mapping.access.clear();
        relist(reservation, true);
        clearPages(addressOf(pointer), size);
        for (const auto& [address, mapping] : range) {
          --space.physicals.at(mapping.handle).mappings;
          space.dropIfUnused(mapping.handle);
        }
        reservation.mappings.erase(range.begin(), range.end());
      },
      givingUp());
}

HIP_API hipError_t hipMemSetAccess(void* pointer, size_t size, const hipMemAccessDesc* list, size_t count) {
  return virtualCall([&](AddressSpace& space) {
    expect(list && count != 0);
    for (const auto& [location, flags] : std::span(list, count)) {
      deviceAt(location);
      expect(isAccessFlags(flags));
    }
    Reservation& reservation = reservationOf(space, pointer, size);
    const auto range = wholeMappings(reservation.mappings, pointer, size);
    for (auto& [address, mapping] : range) {
      for (const auto& [location, flags] : std::span(list, count)) mapping.access[location.id] = flags;
      std::erase_if(mapping.access,
                    [](const auto& entry) { return entry.second == hipMemAccessFlagsProtNone; });
      protect(address, mapping);
    }
    relist(reservation, false);
  });
}

HIP_API hipError_t hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location, void* pointer) {
  return virtualCall([&](AddressSpace& space) {
    const int device = deviceAt(required(location));
    const Mapping& mapping = mappingAt(space, pointer);
    required(flags) = mapping.access.contains(device) ? mapping.access.at(device) : hipMemAccessFlagsProtNone;
  });
}

HIP_API hipError_t hipMemExportToShareableHandle(void* descriptor, hipMemGenericAllocationHandle_t handle,
                                                 hipMemAllocationHandleType type, unsigned long long flags) {
  return virtualCall([&](AddressSpace& space) {
    expect(descriptor && type == hipMemHandleTypePosixFileDescriptor && flags == 0);
    *static_cast<int*>(descriptor) = space.physical(handle).memory->share();
  });
}

// Programs pass either the descriptor itself, as CUDA wants it, or its address, as earlier releases did.
HIP_API hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t* handle, void* shared,
                                                   hipMemAllocationHandleType type) {
  return virtualCall([&](AddressSpace& space) {
    constexpr uintptr_t kMostDescriptors = 1 << 20;
    expect(handle && shared && type == hipMemHandleTypePosixFileDescriptor);
    const int descriptor = addressOf(shared) < kMostDescriptors ? static_cast<int>(addressOf(shared))
                                                                : *static_cast<int*>(shared);
    const hipMemLocation here{hipMemLocationTypeDevice, static_cast<int>(currentContext().index())};
    *handle = space.add(std::make_unique<PhysicalMemory>(
        hipMemAllocationProp{hipMemAllocationTypePinned, type, here, nullptr, {}}, descriptor));
  });
}

}  // namespace wavetank::hip
