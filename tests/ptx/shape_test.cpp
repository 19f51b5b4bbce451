#include <gtest/gtest.h>

#include "ptx/launch_block.h"
#include "ptx/translate.h"

namespace wavetank::ptx {
namespace {

TEST(Shape, ReciprocalsDivideEveryIdExactly) {
  for (uint32_t size = 1; size <= 1024; size++) {
    for (uint32_t id = 0; id < 1024; id++) ASSERT_EQ(id * reciprocalOf(size) >> kReciprocalBits, id / size);
  }
}

TEST(Shape, SaysOnlyWhatHoldsForEveryGroup) {
  EXPECT_EQ(shapeOf({512, 1, 1}, {256, 1, 1}), (Shape{256, {256, 1, 1}, true, true, true}));
  EXPECT_EQ(shapeOf({500, 1, 1}, {256, 1, 1}), (Shape{256, {256, 1, 1}, false, true, false}));
  EXPECT_EQ(shapeOf({10, 6, 1}, {5, 3, 1}), (Shape{64, {8, 4, 1}, false, false, true}));
  EXPECT_NE(describe(shapeOf({16, 4, 1}, {16, 4, 1})), describe(shapeOf({4, 16, 1}, {4, 16, 1})));
}

}  // namespace
}  // namespace wavetank::ptx
