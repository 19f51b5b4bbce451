#include "decoder/llvm_tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "support/helpers.h"

namespace wavetank::test {
namespace {

std::string assembler(std::string_view gpu) {
  return fmt::format(LLVM_MC " -triple amdgcn-amd-amdhsa -mcpu={}", gpu);
}

// The command reads `in` and writes `out`.
std::string runOn(const std::string& input, const std::string& command) {
  const TemporaryFolder folder;
  folder.write("in", input);
  if (std::system(fmt::format("cd '{}' && {}", folder.path().string(), command).c_str()) != 0) {
    throw std::runtime_error("failed: " + command);
  }
  std::ostringstream output;
  output << std::ifstream(folder.path() / "out", std::ios::binary).rdbuf();
  return output.str();
}

std::string describeKernel(const std::string& name) {
  return fmt::format(
      "  - {{.name: {0}, .symbol: {0}.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4, "
      ".group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 96, "
      ".vgpr_count: 64, .max_flat_workgroup_size: 64}}\n",
      name);
}

}  // namespace

// A third word brings objdump back in step, whatever it makes of the second.
std::vector<isa::Disassembly> objdump(const isa::Gpu& gpu, std::span<const uint64_t> encodings) {
  constexpr size_t kStride = 12;
  std::string source;
  for (const uint64_t bits : encodings) source += fmt::format(".quad {:#x}\n.long 0\n", bits);
  std::istringstream listing(
      runOn(source, assembler(gpu.name()) + " -filetype=obj in -o in.o && " LLVM_OBJDUMP " -d -z in.o >out"));

  std::vector<isa::Disassembly> result(encodings.size());
  size_t previous = 0;
  for (std::string line; std::getline(listing, line);) {
    const size_t comment = line.find("// ");
    if (!line.starts_with('\t') || comment == std::string::npos) continue;
    const size_t address = std::stoull(line.substr(comment + 3), nullptr, 16);
    if (previous % kStride == 0) result.at(previous / kStride).size = address - previous;
    if (address % kStride == 0)
      result.at(address / kStride).text = line.substr(1, line.find_last_not_of(' ', comment - 1));
    previous = address;
  }
  return result;
}

std::vector<std::optional<uint64_t>> assembleEach(const isa::Gpu& gpu,
                                                  std::span<const isa::Disassembly> instructions) {
  std::string source;
  for (size_t i = 0; i < instructions.size(); ++i)
    source += fmt::format("L{}:\n{}\n", i, instructions[i].text);
  std::istringstream listing(
      runOn(source, assembler(gpu.name()) + " -show-encoding in >out 2>errors; test $? -le 1"));

  std::vector<std::optional<uint64_t>> result(instructions.size());
  size_t current = 0;
  for (std::string line; std::getline(listing, line);) {
    if (line.starts_with('L')) current = std::stoull(line.substr(1));
    const size_t encoding = line.find("encoding: [");
    if (encoding == std::string::npos) continue;
    uint64_t bits = 0;
    for (size_t at = encoding, shift = 0; (at = line.find("0x", at + 1)) != std::string::npos && shift < 64;
         shift += 8) {
      bits |= std::stoull(line.substr(at, 4), nullptr, 16) << shift;
    }
    result.at(current) = bits;
  }
  return result;
}

std::string assembleObject(const std::string& code, const std::vector<std::string>& kernels,
                           const std::string& directives) {
  std::string source = ".text\n.p2align 8\n" + code + "\n.rodata\n";
  std::string metadata;
  for (const std::string& name : kernels) {
    source += fmt::format(
        ".protected {0}\n.globl {0}\n.type {0},@function\n.p2align 6\n.amdhsa_kernel "
        "{0}\n.amdhsa_next_free_vgpr 64\n"
        ".amdhsa_next_free_sgpr 96\n.amdhsa_accum_offset 64\n{1}\n.end_amdhsa_kernel\n",
        name, directives);
    metadata += describeKernel(name);
  }
  source +=
      ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n" + metadata + ".end_amdgpu_metadata\n";
  return runOn(source, assembler("gfx90a") + " -filetype=obj in -o in.o && " LLD " -shared in.o -o out");
}

}  // namespace wavetank::test
