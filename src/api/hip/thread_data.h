// Per-thread objects that need a destructor.
#pragma once

#include <pthread.h>

namespace wavetank::hip {

// This thread's T. Unlike a `thread_local` one, it outlives the thread's other objects, and on the main
// thread the static ones too, whose destructors may still make calls.
template <class T>
T& threadData() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* data) { delete static_cast<T*>(data); });
    return made;
  }();
  auto* data = static_cast<T*>(pthread_getspecific(key));
  if (!data) pthread_setspecific(key, data = new T);
  return *data;
}

}  // namespace wavetank::hip
