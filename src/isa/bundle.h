// Offload bundles ("fat binaries"): one code object for each GPU target.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/code_object.h"

namespace wavetank::isa {

struct BundleEntry {
  std::string target;  // with its features: "gfx90a:xnack-"
  Bytes code;
  std::shared_ptr<const void> owner{};  // of the code, if the bundle was compressed

  std::string_view gpu() const { return std::string_view(target).substr(0, target.find(':')); }
};

bool startsBundle(Bytes bytes);

// The GPU entries of a bundle; a bare code object counts as a bundle of one. Reads only the table of
// contents, unless the bundle is compressed. Throws Error if the bytes are neither, or are damaged.
std::vector<BundleEntry> readBundle(Bytes bytes);

// The same for APIs that pass no length. Never reads memory that is not mapped.
std::vector<BundleEntry> readBundle(const void* start);

// The same without the code, so that little of a compressed bundle is unpacked.
std::vector<BundleEntry> readTargets(const void* start);

// The entry that fits `gpu` with that XNACK setting best, or null. Code for that very GPU comes before
// generic code, and code that wants SRAM ECC off comes last.
const BundleEntry* selectEntry(std::span<const BundleEntry> entries, std::string_view gpu, bool xnack);

// Every bundle in a program, a shared library, a bundle file or a code object file.
std::vector<std::vector<BundleEntry>> findBundles(Bytes file);

}  // namespace wavetank::isa
