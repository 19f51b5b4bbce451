// Prints the number of GPUs, which tells the decoy from wavetank.
#include <cstdio>

extern "C" int hipGetDeviceCount(int* count);

int main() {
  int count = 0;
  const int status = hipGetDeviceCount(&count);
  std::printf("%d\n", count);
  return status;
}
