#include "api/opencl/object.h"

#include <deque>
#include <mutex>
#include <unordered_set>

#include "api/opencl/findings.h"
#include "runtime/host_wait.h"

namespace wavetank::opencl {
namespace {

// A handle is used again only after this many others have been given up.
constexpr size_t kQuarantine = 65536;

}  // namespace

// It outlives its object, because a loader reads the first word even of a stale handle.
struct Object::Slot {
  const cl_icd_dispatch* dispatch = &dispatchTable();
  const ObjectType* type = nullptr;
  std::weak_ptr<Object> object{};
  std::shared_ptr<Object> owned{};  // while the program has references
  cl_uint references = 0;
  report::TraceRef createdAt = nullptr;
  report::TraceRef releasedAt = nullptr;
};

struct Object::Slots {
  std::mutex mutex;
  std::deque<Slot> all;
  std::unordered_set<const void*> addresses;
  std::deque<Slot*> vacant;  // oldest first

  Slot* take() {
    if (vacant.size() <= kQuarantine) {
      addresses.insert(&all.emplace_back());
      return &all.back();
    }
    Slot* oldest = vacant.front();
    vacant.pop_front();
    return oldest;
  }
};

Object::Slots& Object::slots() { return global<Slots>(); }

Object::~Object() {
  if (!slot_) return;
  const std::lock_guard lock(slots().mutex);
  slot_->object.reset();
  slots().vacant.push_back(slot_);
}

void Object::list(const ObjectType& type) {
  const report::TraceRef trace = runtime::traceOfCall();
  const std::lock_guard lock(slots().mutex);
  slot_ = slots().take();
  slot_->type = &type;
  slot_->object = slot_->owned = shared_from_this();
  slot_->references = 1;
  slot_->createdAt = trace;
}

std::shared_ptr<Object> Object::find(const void* handle, const ObjectType& type, Use use, cl_int invalid) {
  std::unique_lock lock(slots().mutex);
  const auto* slot = slots().addresses.contains(handle) ? static_cast<const Slot*>(handle) : nullptr;
  if (!slot || slot->type != &type) {
    lock.unlock();
    reject(invalid,
           std::string(handle ? "a handle is not that of " : "null is given for ").append(type.noun));
  }
  if (use == Use::Access || slot->references != 0)
    if (std::shared_ptr<Object> object = slot->object.lock()) return object;

  const Released released{type.noun, slot->createdAt, slot->releasedAt};
  lock.unlock();
  use == Use::Access ? reportUseOf(released) : reportReleaseOf(released);
  failSilently(invalid);
}

cl_uint Object::references() const {
  const std::lock_guard lock(slots().mutex);
  return slot_->references;
}

void Object::retain() {
  const std::lock_guard lock(slots().mutex);
  if (slot_->references++ == 0) slot_->owned = shared_from_this();
}

// The caller refers to the object, so it is not destroyed under the lock.
bool Object::release() {
  const report::TraceRef trace = runtime::traceOfCall();
  const std::lock_guard lock(slots().mutex);
  if (slot_->references == 0 || --slot_->references != 0) return false;
  slot_->owned.reset();
  slot_->releasedAt = trace;
  return true;
}

report::TraceRef Object::createdAt() const { return slot_->createdAt; }

}  // namespace wavetank::opencl
