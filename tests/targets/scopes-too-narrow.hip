// Three ways to hand a number to another block that only gfx942's machine code tells from correct ones.
// expect: global-race
#include <hip/hip_runtime.h>

#include <cstdio>

#ifdef FIXED
#define PICK(bug, fix) fix
#else
#define PICK(bug, fix) bug
#endif

constexpr int kDevice = __HIP_MEMORY_SCOPE_AGENT;
constexpr int kGroup = __HIP_MEMORY_SCOPE_WORKGROUP;

struct Post {
  int flag;
  int data;
  int received;
};

__global__ void flagOfGroupScope(Post* post) {
  if (blockIdx.x == 0) {
    __hip_atomic_store(&post->flag, 7, __ATOMIC_RELAXED, PICK(kGroup, kDevice));  // BUG
  } else {
    while (__hip_atomic_load(&post->flag, __ATOMIC_RELAXED, kDevice) == 0) continue;
    post->received = 7;
  }
}

__global__ void pollOfPlainLoads(Post* post) {
  if (blockIdx.x == 0) {
    __hip_atomic_store(&post->flag, 7, __ATOMIC_RELAXED, kDevice);
  } else {
    while (PICK(post->flag, __hip_atomic_load(&post->flag, __ATOMIC_RELAXED, kDevice)) == 0)  // BUG
      asm volatile("" ::: "memory");
    post->received = 7;
  }
}

// The barrier waits for the store, which still lies in the cache of its own die.
__global__ void barrierInPlaceOfFence(Post* post) {
  if (blockIdx.x == 0) {
    if (threadIdx.x == 64) post->data = 7;  // BUG
    __syncthreads();
    if (threadIdx.x == 0)
      __hip_atomic_store(&post->flag, 1, PICK(__ATOMIC_RELAXED, __ATOMIC_RELEASE), kDevice);
  } else if (threadIdx.x == 0) {
    while (__hip_atomic_load(&post->flag, __ATOMIC_ACQUIRE, kDevice) == 0) continue;
    post->received = post->data;
  }
}

// Within a block the narrow scope is enough.
__global__ void wavesOfOneBlock(Post* post) {
  if (blockIdx.x == 0 && threadIdx.x == 64) {
    post->data = 7;
    __hip_atomic_store(&post->flag, 1, __ATOMIC_RELEASE, kGroup);
  } else if (blockIdx.x == 0 && threadIdx.x == 0) {
    while (__hip_atomic_load(&post->flag, __ATOMIC_ACQUIRE, kGroup) == 0) continue;
    post->received = post->data;
  }
}

int main() {
  Post* post = nullptr;
  hipMalloc(&post, sizeof(Post));
  bool passed = true;
  for (const auto kernel : {flagOfGroupScope, pollOfPlainLoads, barrierInPlaceOfFence, wavesOfOneBlock}) {
    Post result{};
    hipMemset(post, 0, sizeof(Post));
    kernel<<<2, 128>>>(post);
    hipMemcpy(&result, post, sizeof(Post), hipMemcpyDeviceToHost);
    passed = passed && result.received == 7;
  }
  hipFree(post);
  std::puts(passed ? "PASS" : "FAIL");
}
