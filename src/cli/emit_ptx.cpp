#include "cli/emit_ptx.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <set>

#include "lift/lift.h"
#include "ptx/launch_block.h"
#include "ptx/translate.h"
#include "support/error.h"

namespace wavetank::cli {
namespace {

// The prefix keeps a kernel's name apart from PTX's own words. Files of one program may repeat a name.
std::string entryName(std::string name, std::set<std::string>& taken) {
  std::ranges::replace_if(name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  const std::string stem = name.starts_with("_Z") ? name : "amd_" + name;
  name = stem;
  for (int copy = 2; !taken.insert(name).second; copy++) name = fmt::format("{}${}", stem, copy);
  return name;
}

ptx::Options optionsFor(const isa::Kernel& kernel) {
  ptx::Options options{.argumentBytes = kernel.kernargSize,
                       .fixedLocalBytes = kernel.descriptor.groupSegmentSize,
                       .privateBytes = kernel.descriptor.privateSegmentSize};
  if (kernel.usesDynamicStack) options.privateBytes = std::max(options.privateBytes, ptx::kDynamicStackBytes);
  if (kernel.maxGroupSize != 0 && kernel.maxGroupSize < options.shape.maxGroupSize)
    options.shape.maxGroupSize = std::max(std::bit_ceil(kernel.maxGroupSize), ir::kWaveSize);
  return options;
}

}  // namespace

void printPtx(const Target& target, std::string_view filter) {
  fmt::print("// Translated by wavetank from {}\n{}", target.gpu, ptx::moduleHeader());
  std::set<std::string> taken;
  for (const isa::Bytes code : target.objects) {
    const isa::CodeObject object(code);
    for (const isa::Kernel& kernel : object.kernels()) {
      if (!matches(kernel.name, filter)) continue;
      ptx::Options options = optionsFor(kernel);
      options.entryName = entryName(kernel.name, taken);
      try {
        fmt::print("{}", ptx::translate(*lift::makeProgram(object, kernel), options).text);
      } catch (const Error& error) {
        throw Error(fmt::format("cannot translate {}: {}", kernel.name, error.what()));
      }
    }
  }
}

}  // namespace wavetank::cli
