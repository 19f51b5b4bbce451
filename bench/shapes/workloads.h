// As ../workloads.h.
#define WORKLOADS(X)                                 \
  X(transpose, Floats, 2048, 0, 1 << 14, 4u << 22)   \
  X(histogram, Ints, 1 << 22, 16, 1 << 10, 4u << 22) \
  X(scan, Ints, 1 << 21, 0, 1 << 13, 4u << 21)       \
  X(options, Floats, 1 << 20, 0, 1 << 12, 4u << 20)  \
  X(blur, Floats, 1000, 2, 3907, 4u << 20)           \
  X(scramble, Ints, 1 << 19, 64, 1 << 11, 4u << 19)  \
  X(descend, Ints, 1 << 19, 18, 1 << 11, 4u << 19)   \
  X(rowSums, Floats, 2048, 0, 8, 4u << 22)           \
  X(particles, Floats, 1 << 20, 0, 1 << 12, 4u << 22) \
  X(median, Ints, 1 << 17, 11, 1 << 9, 4u << 21)     \
  X(axpby, Doubles, 3000000, 128, 128, 8u << 22)
