// Prints the number of GPUs according to each library that it is given.
#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW);
    int count = 0;
    if (library != nullptr) reinterpret_cast<int (*)(int*)>(dlsym(library, "hipGetDeviceCount"))(&count);
    std::printf("%d\n", count);
  }
}
