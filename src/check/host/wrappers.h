// Stand-ins for functions of the C library. A system call fails with EFAULT on a protected page, so those
// that take a buffer get its alias; they, and memcpy and its kin, also tell HostWatch exactly which bytes are
// meant. Those that deal with signals keep SIGSEGV coming to us first, and those that abort let verdicts come
// in.
#pragma once

#include <cstdint>

#include "check/host/host_watch.h"

namespace wavetank::check {

// Puts them in place in every library that is loaded now. HostWatch must have been started.
void wrapLibraryCalls();

template <class T>
T* unprotected(T* pointer) {
  const HostWatch& watch = *HostWatch::get();
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return watch.holds(address) ? reinterpret_cast<T*>(address + watch.settings().aliasOffset) : pointer;
}

}  // namespace wavetank::check
