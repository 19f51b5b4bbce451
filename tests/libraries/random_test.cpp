// Debian's prebuilt rocRAND against the same generators on the host: Philox and Sobol from their published
// definitions, the others from rocRAND's headers built by the host compiler.
#define FQUALIFIERS inline
#include <gtest/gtest.h>
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>
#include <rocrand/rocrand_sobol32_precomputed.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "libraries/device_vector.h"
#include "libraries/same_values.h"

namespace {

constexpr uint64_t kSeed = 0x1234'5678'9abc;
constexpr size_t kCount = 300'000;
// The library runs this many XORWOW or MRG32k3a generators, each on its own subsequence, and they take turns.
constexpr size_t kGenerators = size_t{512} * 256;

class Generator {
 public:
  explicit Generator(rocrand_rng_type type) {
    CHECK(rocrand_create_generator(&handle_, type));
    if (type < ROCRAND_RNG_QUASI_DEFAULT) CHECK(rocrand_set_seed(handle_, kSeed));
  }
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  ~Generator() { rocrand_destroy_generator(handle_); }

  rocrand_generator handle() const { return handle_; }

  template <typename T, typename... Parameters>
  std::vector<T> draw(rocrand_status (*generate)(rocrand_generator, T*, size_t, Parameters...),
                      std::type_identity_t<Parameters>... parameters) {
    const DeviceVector<T> values(kCount);
    CHECK(generate(handle_, values.data(), kCount, parameters...));
    return values.read();
  }

 private:
  rocrand_generator handle_ = nullptr;
};

// Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (SC11).
std::vector<uint32_t> philoxWords(size_t count) {
  std::vector<uint32_t> words;
  for (uint32_t counter = 0; words.size() < count; ++counter) {
    std::array<uint32_t, 4> block{counter, 0, 0, 0};
    std::array<uint32_t, 2> key{static_cast<uint32_t>(kSeed), kSeed >> 32};
    for (int round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xd2511f53} * block[0];
      const uint64_t second = uint64_t{0xcd9e8d57} * block[2];
      block = {static_cast<uint32_t>(second >> 32) ^ block[1] ^ key[0], static_cast<uint32_t>(second),
               static_cast<uint32_t>(first >> 32) ^ block[3] ^ key[1], static_cast<uint32_t>(first)};
      key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
    }
    words.insert(words.end(), block.begin(), block.end());
  }
  return words;
}

float toUniform(uint32_t word) { return static_cast<float>(word) * 0x1p-32F + 0x1p-32F; }

std::vector<float> toUniform(const std::vector<uint32_t>& words) {
  std::vector<float> values;
  values.reserve(words.size());
  for (const uint32_t word : words) values.push_back(toUniform(word));
  return values;
}

TEST(Philox, Words) {
  EXPECT_TRUE(
      sameValues(Generator(ROCRAND_RNG_PSEUDO_PHILOX4_32_10).draw(rocrand_generate), philoxWords(kCount)));
}

TEST(Philox, Uniform) {
  EXPECT_TRUE(sameValues(Generator(ROCRAND_RNG_PSEUDO_PHILOX4_32_10).draw(rocrand_generate_uniform),
                         toUniform(philoxWords(kCount))));
}

TEST(Philox, NormalAndLogNormal) {
  const std::vector<float> uniform = toUniform(philoxWords(kCount));
  std::vector<float> normal;
  std::vector<float> logNormal;
  for (size_t i = 0; i < kCount; i += 2) {
    const double radius = std::sqrt(-2 * std::log(double{uniform[i]}));
    const double angle = 2 * std::numbers::pi * uniform[i + 1];
    for (const double value : {radius * std::sin(angle), radius * std::cos(angle)}) {
      normal.push_back(static_cast<float>(3 + 2 * value));
      logNormal.push_back(static_cast<float>(std::exp(1 + 0.5 * value)));
    }
  }
  const rocrand_rng_type type = ROCRAND_RNG_PSEUDO_PHILOX4_32_10;
  EXPECT_TRUE(closeValues(Generator(type).draw(rocrand_generate_normal, 3, 2), normal, 1e-4));
  EXPECT_TRUE(closeValues(Generator(type).draw(rocrand_generate_log_normal, 1, 0.5), logNormal, 1e-4));
}

TEST(Sobol, WordsInThreeDimensions) {
  constexpr size_t kDimensions = 3;
  std::vector<uint32_t> expected;
  for (size_t dimension = 0; dimension < kDimensions; ++dimension) {
    for (uint32_t i = 0; i < kCount / kDimensions; ++i) {
      const uint32_t gray = i ^ (i >> 1);
      uint32_t word = 0;
      for (size_t bit = 0; bit < 32; ++bit)
        word ^= (gray >> bit & 1) * h_sobol32_direction_vectors[dimension * 32 + bit];
      expected.push_back(word);
    }
  }
  Generator generator(ROCRAND_RNG_QUASI_SOBOL32);
  CHECK(rocrand_set_quasi_random_generator_dimensions(generator.handle(), kDimensions));
  EXPECT_TRUE(sameValues(generator.draw(rocrand_generate), expected));
}

// Skipping to a subsequence is slow, so only some of the generators are followed. Each turn of one gives
// `Width` values.
template <typename State, size_t Width, typename T, typename Next>
testing::AssertionResult followsHost(const std::vector<T>& values, double tolerance, Next next) {
  std::vector<double> actual;
  std::vector<double> expected;
  for (size_t generator = 0; generator < kGenerators; generator += 61) {
    State state;
    rocrand_init(kSeed, generator, 0, &state);
    for (size_t i = generator * Width; i < values.size(); i += kGenerators * Width) {
      const std::array<T, Width> turn = next(&state);
      actual.insert(actual.end(), &values[i], &values[i] + Width);
      expected.insert(expected.end(), turn.begin(), turn.end());
    }
  }
  return closeValues(actual, expected, tolerance);
}

template <typename State>
void expectHostSequences(rocrand_rng_type type) {
  EXPECT_TRUE((followsHost<State, 1>(Generator(type).draw(rocrand_generate), 0,
                                     [](State* state) { return std::array{rocrand(state)}; })));
  EXPECT_TRUE(
      (followsHost<State, 1>(Generator(type).draw(rocrand_generate_uniform_double), 1e-15,
                             [](State* state) { return std::array{rocrand_uniform_double(state)}; })));
  EXPECT_TRUE((followsHost<State, 2>(Generator(type).draw(rocrand_generate_normal_double, 0, 1), 1e-12,
                                     [](State* state) {
                                       const double2 pair = rocrand_normal_double2(state);
                                       return std::array<double, 2>{pair.x, pair.y};
                                     })));
}

TEST(Xorwow, WordsUniformAndNormal) { expectHostSequences<rocrand_state_xorwow>(ROCRAND_RNG_PSEUDO_XORWOW); }

TEST(Mrg32k3a, WordsUniformAndNormal) {
  expectHostSequences<rocrand_state_mrg32k3a>(ROCRAND_RNG_PSEUDO_MRG32K3A);
}

// The bounds are over five standard errors wide.
template <typename T>
void expectMoments(const std::vector<T>& values, double mean, double variance) {
  double sum = 0;
  double squares = 0;
  for (const T value : values) {
    sum += value;
    squares += (value - mean) * (value - mean);
  }
  EXPECT_NEAR(sum / kCount, mean, 0.01 * std::sqrt(variance));
  EXPECT_NEAR(squares / kCount, variance, 0.02 * variance);
}

class Moments : public testing::TestWithParam<rocrand_rng_type> {};

TEST_P(Moments, MatchEachDistribution) {
  Generator generator(GetParam());
  expectMoments(generator.draw(rocrand_generate_uniform), 0.5, 1.0 / 12);
  expectMoments(generator.draw(rocrand_generate_normal, -1, 3), -1, 9);
  expectMoments(generator.draw(rocrand_generate_log_normal_double, 0, 0.25), std::exp(1.0 / 32),
                std::expm1(1.0 / 16) * std::exp(1.0 / 16));
  expectMoments(generator.draw(rocrand_generate_poisson, 25), 25, 25);
}

INSTANTIATE_TEST_SUITE_P(Generators, Moments,
                         testing::Values(ROCRAND_RNG_PSEUDO_XORWOW, ROCRAND_RNG_PSEUDO_MRG32K3A,
                                         ROCRAND_RNG_PSEUDO_MTGP32, ROCRAND_RNG_PSEUDO_PHILOX4_32_10,
                                         ROCRAND_RNG_QUASI_SOBOL32));

}  // namespace
