// Entry points: finding an entry point by its name.
#include <dlfcn.h>

#include <string>
#include <string_view>

#include "api/hip/call.h"

namespace wavetank::hip {
namespace {

constexpr int kFirstVersionOfR0600 = 600;

// Null unless this library exports it. A search of the library would go on into those that it needs.
void* exported(const std::string& name) {
  Dl_info self{};
  Dl_info owner{};
  dladdr(&kRules, &self);
  void* library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  expect(library != nullptr, hipErrorUnknown);
  void* symbol = dlsym(library, name.c_str());
  dlclose(library);
  return symbol && dladdr(symbol, &owner) != 0 && owner.dli_fbase == self.dli_fbase ? symbol : nullptr;
}

// Both kinds of status are 0 for success and 1 for an unknown name.
template <class Status>
hipError_t find(const char* name, void** function, bool wantsR0600, uint64_t flags, Status* status) {
  expect(name && *name != '\0' && function && flags <= hipEnablePerThreadDefaultStream);
  const std::string plain = name;
  *function = nullptr;
  if (wantsR0600) *function = exported(plain + "R0600");
  if (!*function && flags == hipEnablePerThreadDefaultStream) *function = exported(plain + "_spt");
  if (!*function) *function = exported(plain);
  if (status) *status = static_cast<Status>(*function == nullptr);
  return *function ? hipSuccess : hipErrorInvalidValue;
}

}  // namespace

HIP_API hipError_t hipGetProcAddress(const char* name, void** function, int version, uint64_t flags,
                                     hipDriverProcAddressQueryResult* status) {
  return probe(
      [&] { return find(name, function, version >= kFirstVersionOfR0600, since(7) ? flags : 0, status); });
}

HIP_API hipError_t hipGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                          hipDriverEntryPointQueryResult* status) {
  return probe([&] { return find(name, function, true, flags, status); });
}

HIP_API hipError_t hipGetDriverEntryPoint_spt(const char* name, void** function, unsigned long long flags,
                                              hipDriverEntryPointQueryResult* status) {
  return probe([&] {
    return find(name, function, true, flags == hipEnableDefault ? hipEnablePerThreadDefaultStream : flags,
                status);
  });
}

}  // namespace wavetank::hip
