// A shared library of small kernels, so that the API tests themselves need no GPU compiler.
#pragma once

#include <hip/hip_runtime_api.h>

namespace kernels {

// data[i] = data[i] * factor + term
void scaleAndAdd(hipStream_t stream, int* data, int count, int factor, int term);
const void* scaleAndAddKernel();  // (int* data, int count, int factor, int term)

// Spins until `*flag` is not 0, then sets `*reply`.
void waitThenSet(hipStream_t stream, int* flag, int* reply);
void setThenWait(hipStream_t stream, int* flag, int* reply);

// Reverses each block's part of `data` through `sharedBytes` of dynamic and 256 of static shared memory.
void reverseInBlocks(int* data, int blocks, int blockSize, size_t sharedBytes);
const void* reverseKernel();  // at most 256 threads a block

// (unsigned* out): every thread adds 1 to out[0], and the last writes the grid's and block's sizes after it.
const void* shapeKernel();

// `__device__ int table[4] = {1, 2, 3, 4}`, `__constant__ int weight` and `__managed__ int total = 100`.
const void* tableSymbol();
const void* weightSymbol();
int& total();
void addWeightedTable();  // to the total, and then doubles the table

// Each of `count` threads mallocs `bytes`, fills them, and counts itself in `*good` if they kept their value.
void useHeap(int* good, int count, size_t bytes);

}  // namespace kernels
