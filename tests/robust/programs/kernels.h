// The kernels are in a library, so that any host compiler can build the programs, and quickly.
#pragma once

#include <hip/hip_runtime_api.h>

void launchAdd(int* values, int count, int amount, hipStream_t stream = nullptr);

// The kernel sets flags[0], and spins until flags[1] is set.
void launchSpin(int* flags, hipStream_t stream = nullptr);
