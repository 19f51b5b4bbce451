#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define ID (get_group_id(0) * get_local_size(0) + get_local_id(0))

// Every kernel has the same arguments.
#define KERNEL(name) kernel void name(global int* to, global const int* from, int value)

KERNEL(fill) { to[ID] = value; }

KERNEL(add) { to[ID] = from[ID] + value; }

// The order of several of these shows in the result.
KERNEL(append) { to[ID] = to[ID] * 3 % 1000003 + value; }

KERNEL(count) { atomic_add(to, value); }

KERNEL(awaitFlag) {
  while (*(volatile global const int*)from != value) {
  }
  to[ID] = value;
}

KERNEL(raiseFlag) { atomic_xchg(to, value); }

KERNEL(shape) {
  const size_t x = ID;
  const size_t y = get_group_id(1) * 4 + get_local_id(1);
  to[y * value + x] = 100 * y + x;
}

KERNEL(reverse) {
  local int shared[64];
  shared[ID] = from[ID];
  barrier(CLK_LOCAL_MEM_FENCE);
  to[ID] = shared[63 - ID];
}

// `from` is the handle of a signal, whose value lies 8 bytes in.
KERNEL(fillAndSignal) {
  to[ID] = value;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_all_svm_devices);
  if (ID == 0) atom_dec((global long*)from + 1);
}

global int offset = 7;

KERNEL(addOffset) { to[ID] = from[ID] + offset; }
