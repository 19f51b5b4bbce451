// The frame around each batch of rows. Its offsets are those of Wave.
#pragma once

#include <hip/hip_runtime.h>

#include "instructions/assembly/wave.h"

namespace wavetank::test {

static_assert(offsetof(Wave, s) == 4096 && offsetof(Wave, vcc) == 4160 && offsetof(Wave, m0) == 4180);

// clang-format off
#define FOR_EACH_REGISTER(text) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" text "\n.endr\n"

// These move a word for each lane, from or to the nth 256 bytes of the Wave.
#define FIND_WORDS(n) "v_or_b32 v18, 256*" n ", %[lane]\n"
#ifdef __gfx803__
#define ADD_WAVE "v_mad_u64_u32 v[18:19], s[48:49], v18, 1, %[wave]\n"
#define LOAD_WORDS(n) FIND_WORDS(n) ADD_WAVE "flat_load_dword v" n ", v[18:19]"
#define STORE_WORDS(n) FIND_WORDS(n) ADD_WAVE "flat_store_dword v[18:19], v" n
#else
#define LOAD_WORDS(n) FIND_WORDS(n) "global_load_dword v" n ", v18, %[wave]"
#define STORE_WORDS(n) FIND_WORDS(n) "global_store_dword v18, v" n ", %[wave]"
#endif

#if defined(__gfx803__) || defined(__gfx900__)
#define ACCUMULATION_REGISTERS
#else
#define ACCUMULATION_REGISTERS , "a0", "a1"
#endif

#define LOAD_WAVE                                                        \
  "s_mov_b64 s[36:37], %[global]\n"                                      \
  "s_mov_b64 s[38:39], %[local]\n"                                       \
  "s_mov_b64 s[40:41], %[scratch]\n"                                     \
  FOR_EACH_REGISTER(LOAD_WORDS("\\n"))                                   \
  "s_load_dwordx16 s[16:31], %[wave], 4096\n"                            \
  "s_load_dwordx4 s[48:51], %[wave], 4160\n"                             \
  "s_load_dwordx2 s[42:43], %[wave], 4176\n"                             \
  "s_waitcnt vmcnt(0) lgkmcnt(0)\n"                                      \
  "s_mov_b64 vcc, s[48:49]\n"                                            \
  "s_mov_b64 exec, s[50:51]\n"                                           \
  "s_mov_b32 m0, s43\n"

#define ROW(index, text)                                                 \
  "s_cmp_eq_u32 %[row], " #index "\n"                                    \
  "s_cbranch_scc0 .Lafter" #index "_%=\n"                                \
  "s_cmp_lg_u32 s42, 0\n"                                                \
  "s_nop 4\n"                                                            \
  text "\n"                                                              \
  "s_branch .Ldone%=\n"                                                  \
  ".Lafter" #index "_%=:\n"

// Lane n stores the nth word after the vector registers. gfx803 needs all ones in M0 to use LDS again.
#define STORE_WAVE                                                       \
  ".Ldone%=:\n"                                                          \
  "s_waitcnt vmcnt(0) lgkmcnt(0)\n"                                      \
  "s_cselect_b32 s42, 1, 0\n"                                            \
  "s_mov_b64 s[50:51], exec\n"                                           \
  "s_mov_b64 exec, -1\n"                                                 \
  FOR_EACH_REGISTER(STORE_WORDS("\\n"))                                  \
  FOR_EACH_REGISTER("v_writelane_b32 v16, s[16+\\n], \\n")               \
  "v_writelane_b32 v16, vcc_lo, 16\n"                                    \
  "v_writelane_b32 v16, vcc_hi, 17\n"                                    \
  "v_writelane_b32 v16, s50, 18\n"                                       \
  "v_writelane_b32 v16, s51, 19\n"                                       \
  "v_writelane_b32 v16, s42, 20\n"                                       \
  "v_writelane_b32 v16, m0, 21\n"                                        \
  "s_mov_b64 exec, 0x3fffff\n"                                           \
  STORE_WORDS("16") "\n"                                                 \
  "s_mov_b64 exec, -1\n"                                                 \
  "s_mov_b32 m0, -1\n"                                                   \
  "s_waitcnt vmcnt(0)\n"

#define RUN_ROWS(rows, globalAddress, localAddress, scratchAddress)                                        \
  asm volatile(LOAD_WAVE rows STORE_WAVE                                                                   \
               :                                                                                           \
               : [wave] "s"(uniform(waves + blockIdx.x)), [lane] "v"(threadIdx.x * 4), [row] "s"(row),     \
                 [global] "s"(globalAddress), [local] "s"(localAddress), [scratch] "s"(scratchAddress)     \
               : "memory", "scc", "vcc", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8",             \
                 "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "s16", "s17", \
                 "s18", "s19", "s20", "s21", "s22", "s23", "s24", "s25", "s26", "s27", "s28", "s29",       \
                 "s30", "s31", "s36", "s37", "s38", "s39", "s40", "s41", "s42", "s43", "s48", "s49",       \
                 "s50", "s51" ACCUMULATION_REGISTERS)
// clang-format on

#define BATCH_KERNEL(name) \
  extern "C" __global__ __launch_bounds__(kLanes) void name(Wave* waves, Memory* memories, int row)

#define REGISTER_BATCH(name, rows) \
  BATCH_KERNEL(name) { RUN_ROWS(rows, waves, waves, waves); }

#define MEMORY_BATCH(name, rows)                                              \
  BATCH_KERNEL(name) {                                                        \
    __shared__ uint4 local[kWindowBytes / 16];                                \
    uint4 scratch[kScratchBytes / 16];                                        \
    Memory& memory = memories[blockIdx.x];                                    \
    copyWindow(local, memory.local);                                          \
    __builtin_memcpy(scratch, ownScratch(memory), kScratchBytes);             \
    RUN_ROWS(rows, uniform(memory.global), uniform(local), uniform(scratch)); \
    copyWindow(memory.local, local);                                          \
    __builtin_memcpy(ownScratch(memory), scratch, kScratchBytes);             \
  }

__device__ inline uint64_t uniform(const void* pointer) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const uint32_t low = __builtin_amdgcn_readfirstlane(address);
  const uint32_t high = __builtin_amdgcn_readfirstlane(address >> 32);
  return uint64_t{high} << 32 | low;
}

__device__ inline uint4* ownScratch(Memory& memory) {
  return reinterpret_cast<uint4*>(memory.scratch[threadIdx.x]);
}

__device__ inline void copyWindow(void* to, const void* from) {
  __syncthreads();
  for (int i = 0; i < kWindowBytes / 16; i += kLanes) {
    static_cast<uint4*>(to)[i + threadIdx.x] = static_cast<const uint4*>(from)[i + threadIdx.x];
  }
  __syncthreads();
}

}  // namespace wavetank::test
