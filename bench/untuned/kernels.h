// Kernels that nothing was tuned for. One that has guided a change moves to ../shapes.

// Five points on a line, with a row of weights.
KERNEL void filter(ARGS(float, float, float)) {
  int i = GID;
  if (i < 2 || i >= n - 2) return;
  c[i] = b[0] * a[i - 2] + b[1] * a[i - 1] + b[2] * a[i] + b[3] * a[i + 1] + b[4] * a[i + 2];
}

// Seven points in an n x n x n box.
KERNEL void heat(ARGS(double, double, double)) {
  int i = GID, x = i % n, y = i / n % n, z = i / (n * n);
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z >= n - 1) return;
  c[i] = 0.4 * a[i] + 0.1 * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] + a[i - n * n] + a[i + n * n]);
}

// The nearest of k centres, in four dimensions.
KERNEL void nearest(ARGS(float, float, float)) {
  float least = 1e9f;
  for (int centre = 0; centre < k; centre++) {
    float distance = 0;
    for (int axis = 0; axis < 4; axis++) {
      float d = a[axis * n + GID] - b[4 * centre + axis];
      distance += d * d;
    }
    if (distance < least) least = distance;
  }
  c[GID] = least;
}

// A sorting network within each group.
KERNEL void bitonic(ARGS(int, int, int)) {
  SHARED int keys[256];
  keys[LID] = a[GID];
  for (int size = 2; size <= 256; size *= 2) {
    for (int step = size / 2; step > 0; step /= 2) {
      BARRIER();
      int other = LID ^ step, mine = keys[LID], theirs = keys[other];
      BARRIER();
      keys[LID] = ((LID & size) == 0) == (LID < other) ? min(mine, theirs) : max(mine, theirs);
    }
  }
  c[GID] = keys[LID];
}

// A loop whose length differs from lane to lane.
KERNEL void collatz(ARGS(int, int, int)) {
  unsigned x = GID % 50000 + a[GID] + 1;
  int steps = 0;
  for (; x != 1; steps++) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
  c[GID] = steps;
}

// Pair forces over a list of k neighbours, with a cut-off.
KERNEL void pairs(ARGS(float, int, float)) {
  float x = a[3 * GID], y = a[3 * GID + 1], z = a[3 * GID + 2], force = 0;
  for (int j = 0; j < k; j++) {
    int other = b[j * n + GID];
    float dx = a[3 * other] - x, dy = a[3 * other + 1] - y, dz = a[3 * other + 2] - z;
    float r2 = dx * dx + dy * dy + dz * dz + 1.0f, r6 = 1.0f / (r2 * r2 * r2);
    if (r2 < 1.5f) force += (1.5f - r2) * r6 * (r6 + 0.5f);
  }
  c[GID] = force;
}

// A step of the trapezoid rule in double precision, k times.
KERNEL void integrate(ARGS(double, double, double)) {
  double y = a[GID], v = 0;
  for (int step = 0; step < k; step++) {
    double pull = -y / (1.0 + y * y);
    y += 0.01 * v + 0.00005 * pull;
    v += 0.005 * (pull - y / (1.0 + y * y));
  }
  c[GID] = y;
}

// Sums down the columns of an n x n matrix.
KERNEL void columnSums(ARGS(float, float, float)) {
  float sum = 0;
  for (int row = 0; row < n; row++) sum += a[row * n + GID] * b[row];
  c[GID] = sum;
}
