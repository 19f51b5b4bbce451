// Damaged files must give an Error or a usable object: never a crash, a hang or another exception.
#include <array>
#include <random>

#include "isa/elf_file.h"
#include "isa/samples.h"

namespace wavetank::isa {
namespace {

constexpr uint64_t kLargestImageToLoad = 16 << 20;

void useObject(Bytes code) {
  const CodeObject object(code);
  for (const Kernel& kernel : object.kernels()) {
    EXPECT_FALSE(object.codeAt(kernel.entryAddress).empty());
    for (const KernelArgument& argument : kernel.arguments) {
      EXPECT_LE(uint64_t{argument.offset} + argument.size, kernel.kernargSize);
    }
    object.lineAt(kernel.entryAddress + 64);
  }
  for (const Symbol& variable : object.variables())
    EXPECT_LE(variable.address + variable.size, object.imageSize());
  if (object.imageSize() > kLargestImageToLoad) return;
  Buffer image(object.imageSize());
  object.load(image);
}

bool isAccepted(Bytes file) {
  const GuardedCopy copy(file);
  try {
    for (const auto& bundle : findBundles(copy.bytes())) {
      for (const BundleEntry& entry : bundle) useObject(entry.code);
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Most of an ELF file is padding and debug information, so each of its parts gets an equal share of damage.
std::vector<Bytes> partsOf(Bytes file) {
  if (!ElfFile::hasMagic(file)) return {file.first(200)};
  const ElfFile elf(file);
  std::vector<Bytes> parts = {file.first(sizeof(Elf64_Ehdr)),
                              file.subspan(elf.header().e_phoff, elf.segments().size() * sizeof(Elf64_Phdr))};
  parts.insert(parts.end(), 4, file.subspan(elf.header().e_shoff));
  for (const Elf64_Shdr& section : elf.sections()) {
    if (!elf.contents(section).empty()) parts.push_back(elf.contents(section));
  }
  return parts;
}

void damage(Buffer& file, size_t offset, std::mt19937_64& random) {
  const auto values = std::to_array<uint64_t>(
      {0, 1, UINT64_MAX, uint64_t{1} << 63, 0x7fffffff, random(), random() % file.size(), file.size()});
  const uint64_t value = values.at(random() % values.size());
  const size_t width = size_t{1} << random() % 4;
  offset -= offset % width;
  std::memcpy(&file[offset], &value, std::min(width, file.size() - offset));
}

void expectSurvivesDamage(const Buffer& original, int trials) {
  ASSERT_TRUE(isAccepted(original));
  const std::vector<Bytes> parts = partsOf(original);
  std::mt19937_64 random(trials);
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Buffer file = original;
    for (uint64_t hits = 1 + random() % 3; hits > 0; --hits) {
      const Bytes part = parts[random() % parts.size()];
      damage(file, part.data() - original.data() + random() % part.size(), random);
    }
    refused += isAccepted(file) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
}

TEST(Damage, CodeObjectV4) { expectSurvivesDamage(sampleObject("v4"), 6000); }
TEST(Damage, CodeObjectV5) { expectSurvivesDamage(sampleObject("v5"), 5000); }
TEST(Damage, Bundle) { expectSurvivesDamage(sampleFile("v4"), 2000); }
TEST(Damage, Program) { expectSurvivesDamage(sampleFile("program"), 3000); }

TEST(Damage, EveryTruncationIsRefused) {
  for (const Buffer& file : {sampleObject("v4"), sampleFile("v5"), sampleFile("program")}) {
    for (size_t size = 0; size < file.size(); size += size < 256 ? 1 : 37) {
      EXPECT_FALSE(isAccepted(Bytes(file).first(size))) << size << " of " << file.size();
    }
  }
}

}  // namespace
}  // namespace wavetank::isa
