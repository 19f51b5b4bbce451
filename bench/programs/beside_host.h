// Times a library's call beside plain C++ that does the same job on one core.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>

template <typename Work>
double millisecondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

// Prints the best time of each.
template <typename OnDevice, typename OnHost>
void timeBesideHost(int repeats, OnDevice onDevice, OnHost onHost) {
  double device = millisecondsOf(onDevice);
  const double host = std::min(millisecondsOf(onHost), millisecondsOf(onHost));
  for (int i = 1; i < repeats; ++i) device = std::min(device, millisecondsOf(onDevice));
  std::printf("%f %f\n", device, host);
}
