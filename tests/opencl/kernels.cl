// Every test's kernels, so that one build serves them all. A line that a case must report names it after "BUG".

// The order of two launches shows in the result.
kernel void append(global int* data, int digit) {
  size_t i = get_global_id(0);
  data[i] = data[i] * 10 + digit;  // BUG overrun released-argument two-queues out-of-order marker blocking-write
}

kernel void countPositive(global const int* restrict data, global volatile int* count) {
  if (data[get_global_id(0)] > 0) atomic_inc(count);  // BUG unwritten
}

kernel void place(global int* out) {
  size_t index = 0;
  for (int axis = 2; axis >= 0; --axis)
    index = index * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  out[index] = get_work_dim() * 1000 + get_global_id(2) * 100 + get_global_id(1) * 10 + get_global_id(0);
}

kernel void mirror(global int* out, local int* tile, int waits) {
  size_t i = get_local_id(0);
  tile[i] = i;  // BUG local-overrun
  if (waits) barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[get_local_size(0) - 1 - i];  // BUG no-barrier
}

typedef struct {
  char small;
  long large;
} Pair;

__attribute__((reqd_work_group_size(512, 1, 1)))
kernel void mixed(global int* out, local char* bytes, char c, local long4* wide, Pair pair, float3 v,
                  constant int* absent) {
  local volatile short own[3];
  size_t i = get_local_id(0);
  if (i < 3) {
    own[i] = 1;
    bytes[i] = c;
    wide[i] = pair.large;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i != 511) return;
  out[0] = own[0] + own[1] + own[2];
  out[1] = bytes[0] + bytes[1] + bytes[2];
  out[2] = wide[0].x + wide[2].w + pair.small;
  out[3] = v.x + v.y + v.z;
  out[4] = (size_t)wide % sizeof(long4);
  out[5] = absent == 0;
}

kernel void print(int n, float x) {
  printf("%d: %s %5.2f %c %#lx %e%%\n", n, "text", x, 'a' + n, (long)n << 40, x * 0.1);
  printf("%v3hld|%.1v2hlf|%v4hhx|%v2hd\n", (int3)(n, 2, -3), (float2)(x, -x), (uchar4)(n, 2, 3, 255), (short2)(-n));
}
