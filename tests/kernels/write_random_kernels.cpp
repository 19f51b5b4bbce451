// Writes a HIP program of random functions, each of which must give the same bits on host and device.
//
//   write-random-kernels FIRST_SEED COUNT OUTPUT.hip
//
// Such programs also find bugs in clang 15, so read the assembly of a seed that fails alike on both engines.

#include <fmt/os.h>

#include <exception>
#include <string>
#include <vector>

#include "common/random.h"

namespace wavetank::test {
namespace {

// In these patterns, a $ and a letter stand for something random:
//   $u $l $f $d $b  an expression of type u32, u64, float, double or bool
//   $U $L $F $D $B  a variable of that type
//   $i  an index made from the work-item's ids      $k  a small constant      $K  any constant
//   $s  a variable that only uniform values reach, though perhaps under divergent control
// A unary + keeps a cast from reading as a function type.
using Patterns = std::vector<std::string_view>;

const Patterns kUniformLeaves = {"$s", "$s", "in.group", "in.argument", "$k", "$K"};
const Patterns kLeaves = {"$U", "$U", "$U", "$U", "$s", "in.x", "in.y", "in.id", "$k", "$K"};
const Patterns kIndices = {
    "in.id",     "in.x",      "in.x + $k", "in.id - $k",       "$k - in.x", "in.x * $k",        "in.id + $s",
    "in.x ^ $k", "in.x | $k", "in.x & $k", "in.id / ($k + 1)", "in.x >> 4", "in.y * $k + in.x", "in.x * $s",
    "$s",        "$u"};
const Patterns kIntegers = {"$u + $u",
                            "$u + $u",
                            "$u - $u",
                            "$u * $u",
                            "$u & $u",
                            "$u | $u",
                            "$u ^ $u",
                            "~$u",
                            "$u << $u % 32",
                            "$u >> $u % 32",
                            "$u >> $k % 32",
                            "u32(int($u) >> $u % 32)",
                            "$u % ($k + 1)",
                            "quotient($u, $u)",
                            "u32(int8_t(+$u))",
                            "u32(u16(+$u))",
                            "$b ? $u : $u",
                            "u32(+$b)",
                            "u32(__builtin_popcount($u))",
                            "in.load($u)"};
const Patterns kVaryingIntegers = {
    "u32(+$l)",    "u32($l >> 32)",   "truncated($f)",       "truncated($d)",       "bitsOf($f)",
    "in.load($i)", "in.loadByte($i)", "in.loadIfWithin($i)", "in.loadIfWithin($i)", "in.slot($k)",
    "in.slot($u)", "words[$u % 6]",   "0U + bytes[$u % 11]"};
const Patterns kLongs = {"$l + $l",
                         "$l - $l",
                         "$l * $l",
                         "$l ^ $l",
                         "$l & $l",
                         "$l << $u % 64",
                         "$l >> $u % 64",
                         "u64(i64($l) >> $u % 64)",
                         "u64(+$u)",
                         "u64(int(+$u))",
                         "u64($u) * in.load($u) + $l",
                         "u64($u) << 32 | $u",
                         "$b ? $l : $l",
                         "bitsOf($d)",
                         "$l + $i"};
const Patterns kFloats = {"$f + $f",
                          "$f - $f",
                          "$f * $f",
                          "$f / $f",
                          "-$f",
                          "std::fabs($f)",
                          "std::fma($f, $f, $f)",
                          "std::floor($f)",
                          "float(int(+$u))",
                          "float($u % 100)",
                          "float(+$d)",
                          "$b ? $f : $f"};
const Patterns kDoubles = {"$d + $d",     "$d - $d",     "$d * $d",     "-$d", "std::fma($d, $d, $d)",
                           "double(+$u)", "double(+$f)", "$b ? $d : $d"};
const Patterns kConditions = {"$u < $u",  "int($u) < int($u)", "$u % 2 == 0", "$u % 4 != 1", "($u & $k) == 0",
                              "$b && $b", "$b || $b",          "$b != $b",    "!$b"};
const Patterns kVaryingConditions = {
    "$l < $l",        "i64($l) >= i64($l)",   "$f < $f", "!($d >= $d)", "in.x < $k", "in.id > $k * 4",
    "in.x % 16 == 3", "in.load($i) % 3 == 0", "$B"};
const Patterns kAssignments = {"$U = $u",  "$U += $u", "$U ^= $u", "$U = $i", "$L = $l",
                               "$L += $l", "$F = $f",  "$D = $d",  "$B = $b"};
const Patterns kStores = {"in.slot($k) = $U", "in.slot($u) += $U", "words[$u % 6] = $U",
                          "bytes[$u % 11] = u8($U)"};
const Patterns kExchanges = {"$U += in.throughLds($U, $i)", "$U = in.throughLds($u, $u)",
                             "$U += in.shuffle($U, $i)",    "$U ^= in.shuffle($u, $u)",
                             "$s += in.firstLane($u)",      "$L += in.ballot($b)",
                             "$B = in.ballot($b) == 0"};

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed), cooperates_(seed % 3 == 0) {}

  std::string body() {
    std::string text =
        "u32 s0 = in.argument, s1 = in.group, s2 = 1, u0 = in.id, u1 = in.load(in.id), u2 = in.x, u3 = "
        "in.argument;\n"
        "u64 l0 = in.id, l1 = u1 * 0x9e3779b97f4a7c15;\n"
        "float f0 = in.x, f1 = 0.37F;\n"
        "double d0 = u1, d1 = -1.25;\n"
        "bool b0 = false, b1 = u1 % 2 == 0;\n"
        "u32 words[6] = {1, 2, u1}; u8 bytes[11] = {4, 5};\n";
    for (statementsLeft_ = 10 + static_cast<int>(random_.below(25)); statementsLeft_ > 0;)
      text += statement({});
    return text +
           "u32 sum = words[u0 % 6] + bytes[u1 % 11] + 2 * b0 + b1;\n"
           "const u64 all[] = {s0, s1, s2, u0, u1, u2, u3, l0, l1, bitsOf(f0), bitsOf(f1), bitsOf(d0), "
           "bitsOf(d1)};\n"
           "for (const u64 value : all) sum = mix(sum, value);\n"
           "return sum;\n";
  }

 private:
  static constexpr int kMostNesting = 4;
  static constexpr int kMostLoops = 3;

  struct Scope {
    int nesting = 0;
    int loops = 0;
    bool mayStore = true;
  };

  struct Context {
    int depth = 2;
    bool uniform = false;
  };

  std::string expand(std::string_view pattern, Context context) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      text += pattern[i] == '$' ? placeholder(pattern[++i], context) : std::string(1, pattern[i]);
    }
    return text;
  }

  std::string choose(const Patterns& patterns, Context context) {
    return "(" + expand(random_.pick(patterns), {context.depth - 1, context.uniform}) + ")";
  }

  std::string variable(char letter, uint32_t count) {
    return fmt::format("{}{}", letter, random_.below(count));
  }

  std::string placeholder(char letter, Context context) {
    const bool isLeaf = context.depth <= 0 || random_.oneIn(5);
    const bool varies = !context.uniform && random_.oneIn(3);
    switch (letter) {
      case 'u':
        if (isLeaf) return choose(context.uniform ? kUniformLeaves : kLeaves, context);
        return choose(varies ? kVaryingIntegers : kIntegers, context);
      case 'b':
        if (context.depth < 0) return context.uniform ? expand("($s % 2 == 0)", context) : variable('b', 2);
        return choose(varies ? kVaryingConditions : kConditions, context);
      case 'l': return isLeaf ? variable('l', 2) : choose(kLongs, context);
      case 'f': return isLeaf ? variable('f', 2) : choose(kFloats, context);
      case 'd': return isLeaf ? variable('d', 2) : choose(kDoubles, context);
      case 'i': return choose(kIndices, context);
      case 's': return variable('s', 3);
      case 'k': return fmt::format("{}U", random_.oneIn(3) ? 1U << random_.below(7) : random_.below(70));
      case 'K':
        return fmt::format(
            "{:#x}U", static_cast<uint32_t>(random_.oneIn(2)
                                                ? random_.next()
                                                : (0x80000000ULL << random_.below(2)) - random_.below(40)));
      default: return variable(static_cast<char>(letter - 'A' + 'a'), letter == 'U' ? 4 : 2);
    }
  }

  // A third of all decisions are the same in every lane.
  std::string decision(std::string_view pattern) { return expand(pattern, {1, random_.oneIn(3)}); }

  std::string block(Scope scope) {
    ++scope.nesting;
    std::string text;
    for (uint32_t count = 1 + random_.below(3); count > 0; --count) text += statement(scope);
    return text;
  }

  std::string branch(Scope scope) {
    std::string text = decision("if ($b) {\n");
    text += block(scope);
    if (random_.oneIn(2)) text += "} else {\n" + block(scope);
    return text + "}\n";
  }

  std::string selection(Scope scope) {
    std::string text = decision("switch ($u % 5) {\n");
    for (const char* label : {"case 0:", "case 3:", "default:"}) {
      text += label + ("\n" + block(scope));
      if (!random_.oneIn(4)) text += "break;\n";
    }
    return text + "}\n";
  }

  // The counter bounds the loop whatever its body does, and is left in a variable that outlives it.
  std::string loop(Scope scope) {
    ++scope.loops;
    scope.mayStore &= random_.oneIn(2);
    const std::string counter = fmt::format("n{}", scope.loops);
    const std::string limit = decision("$u % 7");
    const std::string kept = expand(random_.oneIn(2) ? "$s" : "$U", {});
    const std::string body = block(scope);
    if (random_.oneIn(3)) {
      return fmt::format("{{\nu32 {0} = 0;\ndo {{\n{3}}} while (++{0} < {1});\n{2} += {0};\n}}\n", counter,
                         limit, kept, body);
    }
    return fmt::format("for (u32 {0} = 0; {0} < {1}; ++{0}) {{\n{2} += {0} + 1;\n{3}}}\n", counter, limit,
                       kept, body);
  }

  // Only where all work-items are together: outside any branch, or in a loop that all go round alike.
  std::string exchange() {
    std::string text = expand(random_.pick(kExchanges), {}) + ";\n";
    if (!random_.oneIn(3)) return text;
    return "for (u32 round = 0; round < in.group % 4; ++round) {\n" + text + block({}) + "}\n";
  }

  std::string statement(Scope scope) {
    if (cooperates_ && scope.nesting == 0 && random_.oneIn(3)) return exchange();
    const bool mayNest = --statementsLeft_ > 0 && scope.nesting < kMostNesting;
    const uint32_t choice = random_.below(20);
    if (mayNest && choice < 4) return branch(scope);
    if (mayNest && choice < 7 && scope.loops < kMostLoops) return loop(scope);
    if (mayNest && choice == 7) return selection(scope);
    if (choice >= 8 && choice < 11 && scope.loops > 0)
      return decision(choice == 8 ? "if ($b) continue;\n" : "if ($b) break;\n");
    if (choice == 11 && scope.nesting > 1 && !cooperates_) return decision("if ($b) return $U + $s;\n");
    if (choice >= 12 && choice < 14) return expand("$s += $u;\n", {2, true});
    if (choice >= 14 && choice < 16 && scope.mayStore) return expand(random_.pick(kStores), {}) + ";\n";
    return expand(random_.pick(kAssignments), {}) + ";\n";
  }

  Random random_;
  bool cooperates_;  // work-items exchange values, so none returns early
  int statementsLeft_ = 0;
};

void writeProgram(uint64_t firstSeed, uint64_t count, const char* path) {
  auto file = fmt::output_file(path);
  file.print("#include \"kernels/random_kernels.h\"\nusing namespace wavetank::test;\n");
  for (uint64_t seed = firstSeed; seed < firstSeed + count; ++seed) {
    file.print("\nANYWHERE inline u32 seed{}(const Inputs& in) {{\n{}}}\n", seed, Generator(seed).body());
  }
  file.print("\nint main(int argc, char** argv) {{\n");
  for (uint64_t seed = firstSeed; seed < firstSeed + count; ++seed)
    file.print("addRandomKernel<seed{0}>(\"seed {0}.\");\n", seed);
  file.print("return runTests(argc, argv);\n}}\n");
}

}  // namespace
}  // namespace wavetank::test

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("expected three arguments");
    wavetank::test::writeProgram(std::stoull(argv[1]), std::stoull(argv[2]), argv[3]);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\nusage: {} FIRST_SEED COUNT OUTPUT.hip\n", error.what(), argv[0]);
    return 2;
  }
}
