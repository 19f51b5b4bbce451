// As ../workloads.h.
#define WORKLOADS(X)                                  \
  X(filter, Floats, 1 << 22, 0, 1 << 14, 4u << 22)    \
  X(heat, Doubles, 120, 0, 6750, 8u << 21)            \
  X(nearest, Floats, 1 << 18, 32, 1 << 10, 4u << 20)  \
  X(bitonic, Ints, 1 << 18, 0, 1 << 10, 4u << 18)     \
  X(collatz, Ints, 1 << 17, 0, 1 << 9, 4u << 17)      \
  X(pairs, Sparse, 1 << 16, 32, 1 << 8, 4u << 21)     \
  X(integrate, Doubles, 1 << 16, 64, 1 << 8, 8u << 16) \
  X(columnSums, Floats, 2048, 0, 8, 4u << 22)
