#include <elf.h>
#include <zlib.h>
#include <zstd.h>

#include "isa/samples.h"

namespace wavetank::isa {
namespace {

using testing::Field;
using testing::UnorderedElementsAre;

auto hasTarget(const std::string& target) { return Field(&BundleEntry::target, target); }

auto holdsTheProgramsTargets() {
  return testing::ElementsAre(
      UnorderedElementsAre(hasTarget("gfx906"), hasTarget("gfx90a:xnack-"), hasTarget("gfx90a:xnack+")));
}

TEST(Bundle, ListsAProgramsTargets) {
  const Buffer program = sampleFile("program");
  const auto bundles = findBundles(program);
  ASSERT_THAT(bundles, holdsTheProgramsTargets());
  for (const BundleEntry& entry : bundles.front()) {
    EXPECT_EQ(CodeObject(entry.code).gpu(), entry.gpu());
    EXPECT_THAT(readBundle(entry.code), testing::ElementsAre(hasTarget(entry.target)));
  }
}

TEST(Bundle, IsFoundWithoutASectionTable) {
  Buffer program = sampleFile("program");
  std::fill_n(&program[offsetof(Elf64_Ehdr, e_shoff)], sizeof(Elf64_Off), std::byte{0});
  EXPECT_THAT(findBundles(program), holdsTheProgramsTargets());
}

TEST(Bundle, SeveralMayBeJoined) {
  Buffer joined = sampleFile("v4");
  joined.resize(joined.size() + 1000);
  std::ranges::copy(sampleFile("v5"), std::back_inserter(joined));
  const auto bundles = findBundles(joined);
  ASSERT_EQ(bundles.size(), 2);
  EXPECT_EQ(CodeObject(bundles[1].at(0).code).version(), 5);
}

TEST(Bundle, AnOrdinaryProgramHasNone) {
  EXPECT_TRUE(findBundles(MappedFile("/proc/self/exe").bytes()).empty());
}

TEST(Bundle, SelectsByGpuAndXnack) {
  const std::vector<BundleEntry> entries = {
      {"gfx90a", {}}, {"gfx90a:sramecc+:xnack+", {}}, {"gfx906:xnack-", {}}};
  EXPECT_EQ(selectEntry(entries, "gfx90a", false), &entries.at(0));
  EXPECT_EQ(selectEntry(entries, "gfx90a", true), &entries.at(1));
  EXPECT_EQ(selectEntry(entries, "gfx906", false), &entries.at(2));
  EXPECT_EQ(selectEntry(entries, "gfx906", true), nullptr);
  EXPECT_EQ(selectEntry(entries, "gfx90", false), nullptr);
}

TEST(Bundle, PrefersTheVeryGpuWithItsSramEcc) {
  std::vector<BundleEntry> entries = {
      {"gfx906:sramecc-:xnack-", {}}, {"gfx9-generic", {}}, {"gfx906", {}}, {"gfx906:sramecc+", {}}};
  EXPECT_EQ(selectEntry(entries, "gfx900", false), &entries.at(1));
  EXPECT_EQ(selectEntry(entries, "gfx90a", false), nullptr);
  for (; !entries.empty(); entries.pop_back())
    EXPECT_EQ(selectEntry(entries, "gfx906", false), &entries.back());
  entries = {{"gfx9-4-generic:xnack+", {}}};
  EXPECT_EQ(selectEntry(entries, "gfx942", true), &entries.front());
  EXPECT_EQ(selectEntry(entries, "gfx942", false), nullptr);
}

// As clang's documentation lays it out. `Size` is 32 bits in format 2, and 64 in format 3.
template <typename Size>
Buffer compressed(const Buffer& plain, uint16_t method) {
  Buffer data(2 * plain.size());
  uLongf size = data.size();
  if (method == 1)
    size = ZSTD_compress(data.data(), size, plain.data(), plain.size(), 1);
  else
    compress(reinterpret_cast<Bytef*>(data.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
             plain.size());
  const struct {
    std::array<char, 4> magic;
    uint16_t format, method;
    Size packedSize, plainSize;
    uint64_t hash;
  } header{{'C', 'C', 'O', 'B'},       sizeof(Size) == 4 ? 2 : 3, method,
           Size(sizeof header + size), Size(plain.size()),        0};
  const Bytes start = std::as_bytes(std::span(&header, 1));
  data.resize(size);
  data.insert(data.begin(), start.begin(), start.end());
  return data;
}

TEST(Bundle, MayBeCompressed) {
  // Longer than what is unpacked for the targets alone.
  Buffer plain = sampleFile("v4");
  plain.resize(1 << 20);
  for (Buffer packed :
       {compressed<uint32_t>(plain, 0), compressed<uint32_t>(plain, 1), compressed<uint64_t>(plain, 1)}) {
    const GuardedCopy copy(packed);
    EXPECT_THAT(readBundle(copy.bytes().data()).at(0).code, testing::ElementsAreArray(sampleObject("v4")));
    EXPECT_THAT(readTargets(copy.bytes().data()), testing::ElementsAre(hasTarget("gfx90a")));
    Buffer joined = packed;
    joined.resize(joined.size() + 100);
    std::ranges::copy(packed, std::back_inserter(joined));
    EXPECT_EQ(findBundles(joined).size(), 2);
    EXPECT_THAT([&] { readBundle(Bytes(packed).first(packed.size() - 1)); }, test::failsWith("truncated"));
    std::fill(packed.begin() + 32, packed.end(), std::byte{0xff});
    EXPECT_THAT([&] { readBundle(packed); }, test::failsWith("does not unpack"));
  }
}

TEST(Bundle, NeedsNoLength) {
  const Buffer object = sampleObject("v4");
  for (const Buffer& file : {sampleFile("v4"), object}) {
    const GuardedCopy whole(file);
    EXPECT_THAT(readBundle(whole.bytes().data()).at(0).code, testing::ElementsAreArray(object));
    const GuardedCopy half(Bytes(file).first(file.size() / 2));
    EXPECT_THAT([&] { readBundle(half.bytes().data()); }, test::failsWith("truncated"));
  }
  EXPECT_EQ(CodeObject::measure(object.data()), object.size());
}

TEST(Bundle, RefusesOtherFormatsByName) {
  const auto read = [](std::string_view text) {
    return [text] { findBundles(std::as_bytes(std::span(text))); };
  };
  EXPECT_THAT(read("CCOB and so on"), test::failsWith("compressed offload bundles of format"));
  EXPECT_THAT(read("#!/bin/sh"), test::failsWith("not a program"));
  EXPECT_THAT(read(""), test::failsWith("not a program"));
}

}  // namespace
}  // namespace wavetank::isa
