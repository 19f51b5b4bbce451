// Writes the rows as HIP kernels of inline assembly: one source for each floating-point mode.

#include <fmt/os.h>

#include <cstdio>
#include <exception>

#include "instructions/assembly/row.h"

namespace wavetank::test {
namespace {

std::string asLines(std::string text) {
  for (size_t at = text.find("; "); at != std::string::npos; at = text.find("; ")) text.replace(at, 2, "\\n");
  return text;
}

void writeKernels(const std::vector<Batch>& batches, FloatMode mode, const char* path) {
  auto file = fmt::output_file(path);
  file.print("#include \"instructions/assembly/kernel.h\"\nusing namespace wavetank::test;\n");
  for (const auto& [kernel, rows] : batches) {
    if (rows.front().mode != mode) continue;
    file.print("#ifdef __{}__\n", rows.front().gpu);
    file.print("{}_BATCH({},\n", rows.front().usesMemory ? "MEMORY" : "REGISTER", kernel);
    for (size_t i = 0; i < rows.size(); ++i) file.print("  ROW({}, \"{}\")\n", i, asLines(rows[i].text));
    file.print(")\n#endif\n");
  }
}

}  // namespace
}  // namespace wavetank::test

int main(int argc, char** argv) try {
  using namespace wavetank::test;
  if (argc != 3) {
    fmt::print(stderr, "usage: {} DEFAULT.hip GRAPHICS.hip\n", argv[0]);
    return 2;
  }
  const std::vector<Batch> batches = makeBatches();
  writeKernels(batches, FloatMode::Default, argv[1]);
  writeKernels(batches, FloatMode::Graphics, argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
