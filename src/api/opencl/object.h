// The objects behind OpenCL's handles. A handle is looked up, never followed, so a stale or invented one is
// recognised. It lasts while the program or another object refers to its object.
#pragma once

#include <memory>
#include <string_view>

#include "api/opencl/call.h"
#include "support/global.h"

namespace wavetank::opencl {

// What loaders expect to find at the address of every handle.
const cl_icd_dispatch& dispatchTable();

struct ObjectType {
  std::string_view noun;  // "a buffer"
  cl_int invalid;         // what a call fails with if its handle is not one
};

// Safe to use from many threads.
class Object : public std::enable_shared_from_this<Object> {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  // The program's own.
  cl_uint references() const;
  void retain();
  // Returns whether that was the last.
  bool release();

  // Null under `run`.
  report::TraceRef createdAt() const;

 protected:
  enum class Use : uint8_t { Access, Release };
  static std::shared_ptr<Object> find(const void* handle, const ObjectType& type, Use use, cl_int invalid);
  void list(const ObjectType& type);

  struct Slot;
  Slot* slot_ = nullptr;

 private:
  struct Slots;
  static Slots& slots();
};

// `Self` has a static ObjectType `kType`.
template <class Self, class Handle>
class ObjectOf : public Object {
 public:
  static std::shared_ptr<Self> from(Handle handle, cl_int invalid = Self::kType.invalid) {
    return std::static_pointer_cast<Self>(find(handle, Self::kType, Use::Access, invalid));
  }
  static std::shared_ptr<Self> toRelease(Handle handle) {
    return std::static_pointer_cast<Self>(find(handle, Self::kType, Use::Release, Self::kType.invalid));
  }

  // Gives the program its first reference.
  Handle publish() {
    list(Self::kType);
    return handle();
  }
  Handle handle() const { return reinterpret_cast<Handle>(slot_); }

 private:
  friend Self;
  ObjectOf() = default;
};

}  // namespace wavetank::opencl
