// A group's accesses to LDS since its last barrier. Nearly all of them lie clear of whatever they could
// race with, so they are only noted down until some later access meets them.
#pragma once

#include "check/waves/access_log.h"
#include "check/waves/shadow.h"

namespace wavetank::check::waves {

class LocalLog {
 public:
  struct Span {
    uint32_t start = UINT32_MAX;
    uint32_t end = 0;

    bool meets(Span other) const { return other.start < end && start < other.end; }
    void add(Span other) { *this = {std::min(start, other.start), std::max(end, other.end)}; }
  };

  void clear() {
    reads_.clear();
    writes_.clear();
    updates_.clear();
    dropLogged();
  }

  // Whether the bytes lie clear of all that other waves did that could race with such a use.
  bool isClear(Span span, uint32_t wave, Use use) const {
    return !writes_.meetsOthers(span, wave) && (use == Use::Atomic || !updates_.meetsOthers(span, wave)) &&
           (!isWrite(use) || !reads_.meetsOthers(span, wave));
  }
  bool anyStored(Span span) const { return writes_.meetsOthers(span, kMaxWaves); }
  // Every access is told here, logged or not.
  void claim(Span span, uint32_t wave, Use use) {
    (use == Use::Atomic ? updates_ : isWrite(use) ? writes_ : reads_).add(span, wave);
  }

  void add(Span span, const Shape& shape, const Actor& by, Cuts cuts, const Echoes* echoes = nullptr) {
    log_.add(shape, by, cuts, echoes);
    (isWrite(by.use) ? loggedWrites_ : loggedLoads_).add(span);
  }
  bool isLong() const { return log_.size() > kLongest; }
  // Whether the log must reach the shadow before such an access does.
  bool holdsBack(Span span, bool isWrite) const {
    return loggedWrites_.meets(span) || (isWrite && loggedLoads_.meets(span));
  }
  // The logged stores have been made, and `memory` still holds their values.
  void replayInto(Shadow& shadow, const std::byte* memory);

 private:
  static constexpr size_t kLongest = size_t{256} << 10;

  // Where each wave has been. It may say more than the truth.
  class Extents {
   public:
    void clear() {
      hull_ = {};
      count_ = 0;
    }
    bool meetsOthers(Span span, uint32_t wave) const { return hull_.meets(span) && search(span, wave); }
    void add(Span span, uint32_t wave) {
      hull_.add(span);
      if (count_ != 0 && extents_[count_ - 1].wave == wave) return join(span, wave);
      append(span, wave);
    }

   private:
    static constexpr uint32_t kSeveralWaves = UINT32_MAX;
    struct Extent {
      Span span;
      uint32_t wave = 0;
    };

    bool search(Span span, uint32_t wave) const;
    void join(Span span, uint32_t wave);
    void append(Span span, uint32_t wave) {
      if (count_ < extents_.size()) {
        extents_[count_++] = {span, wave};
        return;
      }
      extents_.back().span.add(span);
      extents_.back().wave = kSeveralWaves;
    }

    Span hull_;
    uint32_t count_ = 0;
    std::array<Extent, 64> extents_;
  };

  void dropLogged() {
    log_.clear();
    loggedLoads_ = loggedWrites_ = {};
  }

  Span loggedLoads_;
  Span loggedWrites_;
  AccessLog log_;
  Extents reads_;
  Extents writes_;
  Extents updates_;  // by atomics
};

}  // namespace wavetank::check::waves
