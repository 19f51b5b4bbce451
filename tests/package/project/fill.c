// Fills as many bytes of a buffer of 64 as its argument says, and heeds no error.
#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <wavetank/pool.h>

int main(int argc, char** argv) {
  void* buffer = NULL;
  if (hipMalloc(&buffer, 64) != hipSuccess) return 1;
  hipMemset(buffer, 0, strtoul(argv[argc - 1], NULL, 10));
  return hipFree(buffer);
}
