__attribute__((device)) int twice(int x) { return 2 * x; }
