#include "support/text.h"

#include <gtest/gtest.h>

#include "support/demangle.h"

namespace wavetank {
namespace {

TEST(Text, OnlyWellFormedUtf8IsKept) {
  EXPECT_EQ(validUtf8("a\u00e9\u4e16\U0001f600"), "a\u00e9\u4e16\U0001f600");
  EXPECT_EQ(validUtf8("\xc0\x80"), "\ufffd\ufffd");            // overlong
  EXPECT_EQ(validUtf8("\xed\xa0\x80"), "\ufffd\ufffd\ufffd");  // a surrogate
  EXPECT_EQ(validUtf8("a\xe4\xb8"), "a\ufffd\ufffd");          // cut short
  EXPECT_EQ(printable("\t\xc2\x9b\u00e9"), "\\x09\\xc2\\x9b\u00e9");
  EXPECT_EQ(decodeText(std::string_view("\xff\xfe\xe9\x00\x16\x4e\x3d\xd8\x00\xde", 10)),
            "\u00e9\u4e16\U0001f600");
}

// From FNV-1a's published test vectors.
TEST(Text, TheHashThatReportsKeepNeverChanges) { EXPECT_EQ(stableHash("foobar"), "85944171f73967e8"); }

TEST(Text, FunctionsLoseTheirSignatures) {
  EXPECT_EQ(withoutSignature("main"), "main");
  EXPECT_EQ(withoutSignature("unsigned int a::f<b<int, 2> >(void (*)(int)) const"), "a::f<b<int, 2> >");
  EXPECT_EQ(withoutSignature("(anonymous namespace)::f() [clone .cold]"), "(anonymous namespace)::f");
  EXPECT_EQ(withoutSignature("G::f() const::{lambda(int)#1}::operator()(int) const"),
            "G::f() const::{lambda(int)#1}::operator()");
  EXPECT_EQ(withoutSignature("V::operator unsigned int() const"), "V::operator unsigned int");
  EXPECT_EQ(withoutSignature("operator()"), "operator()");
}

}  // namespace
}  // namespace wavetank
