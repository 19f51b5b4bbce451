#include "check/waves/record.h"

#include <gtest/gtest.h>

#include <array>

namespace wavetank::check::waves {
namespace {

TEST(Actor, IsMadeWithEachFieldInItsPlace) {
  const Actor by = Actor::make(7, 8, 201, 202, 13, true, Actor::kMaxSite - 2, 64, Use::Store);
  const std::array<int64_t, 11> fields{
      by.group,   by.time,       by.drainGap, by.barrierGap, by.origin,
      by.wave,    by.isInformed, by.site,     by.laneBytes,  static_cast<int64_t>(by.use),
      by.isMerged};
  const std::array<int64_t, 11> expected{
      7, 8, 201, 202, 0, 13, 1, Actor::kMaxSite - 2, 64, static_cast<int64_t>(Use::Store), 0};
  EXPECT_EQ(fields, expected);
}

}  // namespace
}  // namespace wavetank::check::waves
