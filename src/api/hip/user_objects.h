// Objects of the program's that graphs keep alive.
#pragma once

#include <cstdint>
#include <map>

#include "api/hip/abi.h"

namespace wavetank::hip {

// A graph's references, for use under the graphs' lock. A copy takes as many again.
class UserObjects {
 public:
  UserObjects() = default;
  UserObjects(const UserObjects&) = delete;
  UserObjects& operator=(const UserObjects& other);
  ~UserObjects();

  void adopt(hipUserObject_t object, uint64_t count) { counts_[object] += count; }
  // Does nothing if it has fewer.
  void release(hipUserObject_t object, uint64_t count);

 private:
  std::map<hipUserObject_t, uint64_t> counts_;
};

}  // namespace wavetank::hip
