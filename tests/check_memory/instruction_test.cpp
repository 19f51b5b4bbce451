// The bytes are as GNU as encodes the instructions named beside them.
#include "check/host/instruction.h"

#include <gtest/gtest.h>

#include <vector>

namespace wavetank::check {
namespace {

using Form = HostInstruction::Form;

HostInstruction decode(std::vector<uint8_t> code) {
  code.resize(64, 0xc3);  // ret
  return decodeHostInstruction(code.data());
}

TEST(HostInstruction, GivesTheAddressWidthAndDirection) {
  const HostInstruction store = decode({0x66, 0x42, 0x89, 0x44, 0x4f, 0xfe});  // mov %ax,-2(%rdi,%r9,2)
  gregset_t registers{};
  registers[REG_RDI] = 1000;
  registers[REG_R9] = 7;
  EXPECT_EQ(store.form, Form::Plain);
  EXPECT_EQ(store.address(registers), 1012U);
  EXPECT_EQ(store.bytes, 2);
  EXPECT_TRUE(store.writes);

  const HostInstruction load = decode({0xc5, 0xfc, 0x10, 0x07});  // vmovups (%rdi),%ymm0
  EXPECT_EQ(load.bytes, 32);
  EXPECT_FALSE(load.writes || load.isMasked);
  EXPECT_TRUE(decode({0xf0, 0xff, 0x07}).isAtomic);                    // lock incl (%rdi)
  EXPECT_TRUE(decode({0x62, 0xf1, 0x7c, 0x49, 0x11, 0x07}).isMasked);  // vmovups %zmm0,(%rdi){%k1}
}

TEST(HostInstruction, KnowsWhatCannotRunElsewhere) {
  EXPECT_EQ(decode({0xf3, 0xa4}).form, Form::Move);                             // rep movsb
  EXPECT_EQ(decode({0xf3, 0x48, 0xab}).bytes, 8);                               // rep stosq
  EXPECT_EQ(decode({0xff, 0x17}).form, Form::Awkward);                          // call *(%rdi)
  EXPECT_EQ(decode({0xc4, 0xe2, 0x69, 0x92, 0x04, 0x8f}).form, Form::Awkward);  // vgatherdps
}

TEST(HostInstruction, TellsPollingFromScanning) {
  // 1: mov (%rdi),%eax; test %eax,%eax; je 1b
  EXPECT_EQ(decode({0x8b, 0x07, 0x85, 0xc0, 0x74, 0xfa}).polling, Polling::SameAddress);
  // 1: mov (%rdi),%eax; add $4,%rdi; test %eax,%eax; je 1b
  EXPECT_EQ(decode({0x8b, 0x07, 0x48, 0x83, 0xc7, 0x04, 0x85, 0xc0, 0x74, 0xf6}).polling, Polling::InLoop);
  // mov (%rdi),%eax; test %eax,%eax; je .+3
  EXPECT_EQ(decode({0x8b, 0x07, 0x85, 0xc0, 0x74, 0x01}).polling, Polling::No);
}

}  // namespace
}  // namespace wavetank::check
