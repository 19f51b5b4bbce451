// Stands in for an installed ROCm.
extern "C" [[gnu::visibility("default")]] int hipGetDeviceCount(int* count) {
  *count = 99;
  return 0;
}
