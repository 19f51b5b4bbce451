// Expected values are read off sample.hip.

#include "isa/bytes.h"
#include "isa/samples.h"

namespace wavetank::isa {
namespace {

using testing::Contains;
using testing::FieldsAre;

class Versions : public testing::TestWithParam<int> {
 public:
  Buffer file = sampleObject("v" + std::to_string(GetParam()));
  CodeObject object{file};

  Symbol variable(std::string_view name) const {
    return object.findVariable(name).value_or(Symbol{"absent"});
  }

  // The line of the first instruction in `mixed` whose first word has these bits.
  SourceLine lineOf(uint32_t mask, uint32_t bits) const {
    const uint64_t entry = object.findKernel("mixed")->entryAddress;
    uint64_t offset = 0;
    while ((readAt<uint32_t>(object.codeAt(entry), offset, "the instruction") & mask) != bits) offset += 4;
    return object.lineAt(entry + offset).value_or(SourceLine{});
  }
};
INSTANTIATE_TEST_SUITE_P(CodeObject, Versions, testing::Values(4, 5));

TEST_P(Versions, DescribesKernels) {
  EXPECT_EQ(object.gpu(), "gfx90a");
  EXPECT_EQ(object.version(), GetParam());
  EXPECT_EQ(object.kernels().size(), 2);
  EXPECT_NE(object.findKernel("_Z5emptyv"), nullptr);
  EXPECT_EQ(object.findKernel("absent"), nullptr);

  const Kernel* kernel = object.findKernel("mixed");
  ASSERT_NE(kernel, nullptr);
  ASSERT_GE(kernel->arguments.size(), 3);
  const auto layoutOf = [&](size_t index) {
    const KernelArgument& argument = kernel->arguments[index];
    return std::tuple(argument.kind, argument.offset, argument.size);
  };
  EXPECT_THAT(layoutOf(0), FieldsAre("by_value", 0, 1));
  EXPECT_THAT(layoutOf(1), FieldsAre("by_value", 8, 8));
  EXPECT_THAT(layoutOf(2), FieldsAre("global_buffer", 16, 8));
  EXPECT_EQ(kernel->maxGroupSize, 128);
  EXPECT_EQ(kernel->descriptor.groupSegmentSize, 512);
  EXPECT_THAT(object.functions(), Contains(FieldsAre("mixed", kernel->entryAddress, testing::Gt(0))));
}

TEST_P(Versions, FindsCodeOnlyWhereThereIsSome) {
  constexpr uint32_t kEndProgram = 0xbf810000;
  EXPECT_EQ(readAt<uint32_t>(object.codeAt(object.findKernel("_Z5emptyv")->entryAddress), 0, "code"),
            kEndProgram);
  EXPECT_TRUE(object.codeAt(variable("table").address).empty());
  EXPECT_TRUE(object.codeAt(UINT64_MAX).empty());
}

TEST_P(Versions, LoadsAndRelocatesVariables) {
  Buffer image(object.imageSize());
  object.load(image);
  const Symbol table = variable("table");
  EXPECT_EQ(table.size, 16);
  EXPECT_EQ(readAt<int>(image, table.address + 12, "table"), 44);
  EXPECT_EQ(readAt<const void*>(image, variable("cursor").address, "cursor"), &image.at(table.address + 8));
  EXPECT_EQ(variable("zeros").size, 100000);
  EXPECT_EQ(object.findVariable("mixed.kd"), std::nullopt);
}

// Both instructions are inlined from HIP's headers, the second through a function of the user's.
TEST_P(Versions, GivesTheInnermostLineOfTheUsersOwn) {
  constexpr uint32_t kBarrier = 0xbf8a0000;
  constexpr uint32_t kGlobalAtomicAdd = 0xdd080000;
  EXPECT_THAT(lineOf(0xffffffff, kBarrier), FieldsAre(testing::EndsWith("sample.hip"), 17));
  EXPECT_THAT(lineOf(0xfdfc0000, kGlobalAtomicAdd), FieldsAre(testing::EndsWith("sample.hip"), 10));
}

TEST(CodeObject, HasNoLinesWithoutDebugInformation) {
  const Buffer file = sampleObject("program");
  const CodeObject object(file);
  EXPECT_EQ(object.lineAt(object.kernels().at(0).entryAddress), std::nullopt);
}

TEST(CodeObject, RefusesOtherVersionsAndMachinesByName) {
  EXPECT_THAT([] { return CodeObject(sampleObject("v3")); }, test::failsWith("version 3 is not supported"));
  EXPECT_THAT([] { return CodeObject(sampleFile("program")); }, test::failsWith("for another machine"));
}

}  // namespace
}  // namespace wavetank::isa
