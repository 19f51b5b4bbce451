// HIP's binary interface, under HIP's own names, as the newest ABI has it. Only what the library uses is
// declared. A test compares every size, offset and value with AMD's headers.
#pragma once

#include "api/hip/abi/copies.h"
#include "api/hip/abi/devices.h"
#include "api/hip/abi/graphs.h"
#include "api/hip/abi/handles.h"
#include "api/hip/abi/kernels.h"
#include "api/hip/abi/memory.h"
#include "api/hip/abi/older.h"
#include "api/hip/abi/streams.h"
#include "api/hip/abi/textures.h"
