#include <elf.h>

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
  EXPECT_THAT(read("CCOB and so on"), test::failsWith("compressed offload bundles are not supported"));
  EXPECT_THAT(read("#!/bin/sh"), test::failsWith("not a program"));
  EXPECT_THAT(read(""), test::failsWith("not a program"));
}

}  // namespace
}  // namespace wavetank::isa
