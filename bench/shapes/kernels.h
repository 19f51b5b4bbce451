// Kernels of other shapes than ../kernels.h, in the same dialect.

// An n x n matrix through padded 16 x 16 tiles.
KERNEL void transpose(ARGS(float, float, float)) {
  SHARED float tile[16 * 17];
  int tx = LID % 16, ty = LID / 16, bx = GROUP % (n / 16) * 16, by = GROUP / (n / 16) * 16;
  tile[ty * 17 + tx] = a[(by + ty) * n + bx + tx];
  BARRIER();
  c[(bx + ty) * n + by + tx] = tile[tx * 17 + ty];
}

// Atomics on local memory, k values a work-item.
KERNEL void histogram(ARGS(int, int, int)) {
  SHARED int bins[256];
  bins[LID] = 0;
  BARRIER();
  for (int j = 0; j < k; j++) ATOMIC_ADD(&bins[a[(GROUP * k + j) * 256 + LID]], 1);
  BARRIER();
  if (bins[LID] != 0) ATOMIC_ADD(&c[LID], bins[LID]);
}

// Prefix sums within each group.
KERNEL void scan(ARGS(int, int, int)) {
  SHARED int sums[256];
  sums[LID] = a[GID];
  BARRIER();
  for (int step = 1; step < 256; step *= 2) {
    int before = LID >= step ? sums[LID - step] : 0;
    BARRIER();
    sums[LID] += before;
    BARRIER();
  }
  c[GID] = sums[LID];
}

// Option prices: bound by the maths library and division.
KERNEL void options(ARGS(float, float, float)) {
  int i = GID;
  if (i >= n) return;
  float price = 20.0f + 30.0f * a[i], years = 0.25f + b[i], spread = 0.3f * sqrt(years);
  float d = (log(price / 35.0f) + 0.07f * years) / spread;
  c[i] = price / (1.0f + exp(-1.7f * d)) - 35.0f * exp(-0.02f * years) / (1.0f + exp(1.7f * (spread - d)));
}

// A box filter of radius k on an n x n image, with clamped edges. n is no power of two.
KERNEL void blur(ARGS(float, float, float)) {
  int i = GID, x = i % n, y = i / n;
  if (y >= n) return;
  float sum = 0;
  for (int dy = -k; dy <= k; dy++)
    for (int dx = -k; dx <= k; dx++) sum += a[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
  c[i] = sum;
}

// k rounds of a counter-based generator: integer arithmetic.
KERNEL void scramble(ARGS(int, int, int)) {
  unsigned x = GID, y = a[GID];
  for (int round = 0; round < k; round++) {
    x += y;
    y = ((y << 13) | (y >> 19)) ^ (x * 0x9e3779b1u);
  }
  c[GID] = x >> 8;
}

// A walk down a tree of depth k, with a way out: dependent gathers.
KERNEL void descend(ARGS(int, int, int)) {
  int key = a[GID], node = 1;
  for (int depth = 0; depth < k && a[node] != key; depth++) node = 2 * node + (a[node] < key);
  c[GID] = node;
}

// Matrix times vector with a row for each work-item, so that lanes are far apart.
KERNEL void rowSums(ARGS(float, float, float)) {
  float sum = 0;
  for (int j = 0; j < n; j++) sum += a[GID * n + j] * b[j];
  c[GID] = sum;
}

// An array of structures.
KERNEL void particles(ARGS(float, float, float)) {
  int i = 4 * GID;
  if (GID >= n) return;
  float x = a[i], y = a[i + 1], z = a[i + 2], mass = a[i + 3], pull = mass * (x * x + y * y + z * z);
  c[i] = x + pull * b[i], c[i + 1] = y + pull * b[i + 1], c[i + 2] = z + pull * b[i + 2], c[i + 3] = mass;
}

// Insertion sort of k values in a private array.
KERNEL void median(ARGS(int, int, int)) {
  int window[32];
  for (int j = 0; j < k; j++) {
    int value = a[j * n + GID], at = j;
    for (; at > 0 && window[at - 1] > value; at--) window[at] = window[at - 1];
    window[at] = value;
  }
  c[GID] = window[k / 2];
}

// A loop over the grid's stride, in k groups.
KERNEL void axpby(ARGS(double, double, double)) {
  for (int i = GID; i < n; i += k * 256) c[i] = 2.5 * a[i] + 0.5 * b[i] + 1.0;
}
