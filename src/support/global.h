// Objects that last as long as the process.
#pragma once

namespace wavetank {

// The one T of its library. It is never destroyed, since threads and static destructors may still use it.
template <class T>
T& global() {
  static T* const object = new T;
  return *object;
}

}  // namespace wavetank
