// Boolean functions as reduced ordered binary decision diagrams: equal functions are equal handles.
// The usual libraries keep one global table, which a library loaded into other programs cannot share.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <unordered_map>
#include <vector>

namespace wavetank::ir {

enum class Bdd : uint32_t { False, True };

// An operation that would take too long gives nothing, so callers need a cautious answer for that.
class Bdds {
 public:
  // Variables of higher rank are tested first, and are the ones that can be quantified away.
  Bdd variable(uint32_t rank);

  std::optional<Bdd> choose(Bdd condition, Bdd ifTrue, Bdd ifFalse);
  std::optional<Bdd> both(Bdd a, Bdd b) { return choose(a, b, Bdd::False); }
  std::optional<Bdd> either(Bdd a, Bdd b) { return choose(a, Bdd::True, b); }
  std::optional<Bdd> without(Bdd a, Bdd b) { return choose(b, Bdd::False, a); }
  bool implies(Bdd a, Bdd b) { return without(a, b) == Bdd::False; }
  bool excludes(Bdd a, Bdd b) { return both(a, b) == Bdd::False; }

  // The closest bounds on `f` that use no variable above `rank`.
  Bdd upperBound(Bdd f, uint32_t rank);
  Bdd lowerBound(Bdd f, uint32_t rank);

 private:
  struct Triple {
    uint64_t first;
    Bdd high;
    Bdd low;
    bool operator==(const Triple&) const = default;
  };
  struct Hash {
    size_t operator()(const Triple& triple) const noexcept;
  };

  uint64_t level(Bdd f) const { return nodes_[static_cast<uint32_t>(f)].first; }
  Bdd node(uint64_t level, Bdd high, Bdd low);
  Bdd cofactor(Bdd f, uint64_t top, bool value) const;
  Bdd ifThenElse(Bdd f, Bdd g, Bdd h);
  Bdd quantify(Bdd f, uint32_t rank, bool exists);

  std::vector<Triple> nodes_{{0, Bdd::False, Bdd::False}, {0, Bdd::True, Bdd::True}};
  std::pmr::monotonic_buffer_resource memory_{std::pmr::new_delete_resource()};
  std::pmr::unordered_map<Triple, Bdd, Hash> unique_{&memory_};
  std::pmr::unordered_map<Triple, Bdd, Hash> chosen_{&memory_};
  std::pmr::unordered_map<Triple, Bdd, Hash> quantified_{&memory_};
  uint32_t variables_ = 0;
  int stepsLeft_ = 0;
};

}  // namespace wavetank::ir
