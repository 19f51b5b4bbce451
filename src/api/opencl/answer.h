// Where a clGet...Info call puts its result.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <type_traits>

#include "api/opencl/call.h"

namespace wavetank::opencl {

struct Answer {
  size_t room = 0;
  void* to = nullptr;
  size_t* size = nullptr;

  // The type must be named, since the caller counts on its size.
  template <class T>
  void value(std::type_identity_t<T> item) const {
    list<T>({&item, 1});
  }

  template <class T>
  void list(std::type_identity_t<std::span<const T>> items) const {
    reserve(items.size_bytes());
    if (to && !items.empty()) std::memcpy(to, static_cast<const void*>(items.data()), items.size_bytes());
  }

  void text(std::string_view characters) const {
    const std::string ended(characters);
    list<char>({ended.c_str(), ended.size() + 1});
  }

  void reserve(size_t bytes) const {
    expect(!to || room >= bytes, CL_INVALID_VALUE, "there is too little room for the answer");
    if (size) *size = bytes;
  }

  // Programs try the queries of other versions and vendors, so this is no finding.
  [[noreturn]] static void unknown() { failSilently(CL_INVALID_VALUE); }
};

}  // namespace wavetank::opencl
