// Fails if much of each thread's stack is reserved for thread-local storage.
#include <pthread.h>

int main() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 32 << 10);
  pthread_t thread{};
  const auto nothing = [](void*) -> void* { return nullptr; };
  return pthread_create(&thread, &attributes, nothing, nullptr) != 0 ? 1 : pthread_join(thread, nullptr);
}
