// Reads the records that a kernel's printf leaves in a buffer, in OpenCL's form or in HIP's.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace wavetank::runtime {

// The entries of a code object's `amdhsa.printf`.
using PrintfTable = std::span<const std::string_view>;
using PrintText = std::function<void(const std::string& text, std::FILE* stream)>;

// Leaves `records` at the first that it cannot read, and returns the size of the largest that the kernel is
// known to write. Throws Error if the table is damaged.
uint64_t printRecords(PrintfTable table, std::string_view& records, const PrintText& print);

}  // namespace wavetank::runtime
