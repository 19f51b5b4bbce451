// A graph for both forms of the example, and the shortest paths that they must find.
#pragma once

#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int kNodes = 48;
constexpr int kTile = 16;

// A ring of short edges, in an order that has nothing to do with the nodes' numbers. All others are long.
inline std::vector<int> makeDistances() {
  std::vector<int> distances(size_t{kNodes} * kNodes, 1000);
  for (int node = 0; node < kNodes; ++node) {
    distances[node * kNodes + node] = 0;
    distances[node * kNodes + (node + 11) % kNodes] = 1 + node % 3;
  }
  return distances;
}

// Prints the verdict, and returns the program's status.
inline int judge(const int* found) {
  std::vector<int> paths = makeDistances();
  for (int via = 0; via < kNodes; ++via)
    for (int from = 0; from < kNodes; ++from)
      for (int to = 0; to < kNodes; ++to)
        paths[from * kNodes + to] =
            std::min(paths[from * kNodes + to], paths[from * kNodes + via] + paths[via * kNodes + to]);
  const bool isRight = std::equal(paths.begin(), paths.end(), found);
  std::puts(isRight ? "PASS" : "FAIL");
  return isRight ? 0 : 1;
}
