// What gfx942 adds, other than matrix instructions.

#include <fmt/core.h>

#include <cstring>

#include "common/byte_floats.h"
#include "instructions/assembly/floats.h"
#include "instructions/assembly/operation.h"

namespace wavetank::test {
namespace {

void addSpelled(Rows& rows, const std::string& text, const Operation& operation) {
  addPlainForm(rows, operation);
  rows.back().text = text;
}

void addNewArithmetic(Rows& rows) {
  addPlainForm(rows, {"v_mov_b64", kShort, [](u64 a) { return a; }});
  for (const int shift : {0, 1, 4}) {
    addSpelled(rows, fmt::format("v_lshl_add_u64 v[0:1], v[4:5], {}, v[8:9]", shift),
               {"v_lshl_add_u64", 0, [=](u64 a, u64 b) { return (a << shift) + b; }});
  }
  addSpelled(rows, "v_fmamk_f32 v0, v4, 3.25, v8",
             {"v_fmamk", 0, [](f32 a, f32 b) { return fused(a, 3.25F, b); }});
  addSpelled(rows, "v_fmaak_f32 v0, v4, v8, 3.25",
             {"v_fmaak", 0, [](f32 a, f32 b) { return fused(a, b, 3.25F); }});
}

void addByteFloats(Rows& rows, const std::string& type, int fractionBits) {
  const auto value = [=](u32 word, int byte) -> f32 {
    return byteFloatValue(word >> 8 * byte & 255, fractionBits);
  };
  addPlainForm(rows, {"v_cvt_f32_" + type, kShort, [=](u32 a) { return value(a, 0); }});
  addSpelled(rows, "v_cvt_f32_" + type + "_sdwa v0, v4 src0_sel:BYTE_2",
             {type, 0, [=](u32 a) { return value(a, 2); }});
  addSpelled(rows, "v_cvt_pk_f32_" + type + "_sdwa v[0:1], v4 src0_sel:WORD_1",
             {type, 0, [=](u32 a) { return toBits(value(a, 2)) | toBits(value(a, 3)) << 32; }});
  rows.back().result = Type::F32;

  // The first source is any float, and the second is at or near a tie.
  for (const int half : {0, 1}) {
    const auto reference = [=](const Wave& in, Outcome out) {
      forActiveLanes(in, [&](int lane) {
        const auto byte = [&](int number) {
          return nearestByteFloat(fromBits<f32>(in.v[number][lane]), fractionBits);
        };
        out.wave.v[0][lane] = withField(in.v[0][lane], 16 * half, 16, byte(4) | byte(8) << 8);
      });
    };
    const auto prepare = [=](Case c) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const int below = static_cast<int>(c.random.below(128));
        const f32 tie = (byteFloatSize(below, fractionBits) + byteFloatSize(below + 1, fractionBits)) / 2;
        c.wave.v[4][lane] = sampleValue(Type::F32, c.random);
        c.wave.v[8][lane] = toBits(c.random.oneIn(2) ? tie : -tie) + c.random.below(3) - 1;
      }
    };
    rows.push_back(
        {fmt::format("v_cvt_pk_{}_f32 v0, v4, v8 op_sel:[0,0,{}]", type, half), reference, prepare});
  }
}

// By definition: a number goes to the next larger size as often as it is near to it.
void addStochasticRounding(Rows& rows, const std::string& type, int fractionBits) {
  const auto size = [=](int byte) { return byteFloatSize(byte, fractionBits); };
  const auto prepare = [=](Case c) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const int below = static_cast<int>(c.random.below(128));
      const f32 number = size(below) + (size(below + 1) - size(below)) * c.random.below(64) / 64;
      c.wave.v[4][lane] = toBits(c.random.oneIn(2) ? number : -number);
      c.wave.v[8][lane] = c.random.below(uint64_t{1} << 32);
    }
  };
  for (const int place : {0, 1, 3}) {
    const auto reference = [=](const Wave& in, Outcome out) {
      forActiveLanes(in, [&](int lane) {
        const f32 number = fromBits<f32>(in.v[4][lane]);
        int byte = 0;
        while (size(byte + 1) <= std::fabs(number)) ++byte;
        const double nearness = (std::fabs(number) - size(byte)) / (size(byte + 1) - size(byte));
        if (nearness + std::ldexp(in.v[8][lane], -32) >= 1) ++byte;
        out.wave.v[0][lane] =
            withField(in.v[0][lane], 8 * place, 8, byte != 0 && number < 0 ? byte | 0x80 : byte);
      });
    };
    rows.push_back({fmt::format("v_cvt_sr_{}_f32 v0, v4, v8 op_sel:[0,0,{},{}]", type, place % 2, place / 2),
                    reference, prepare});
  }
}

void addNewAddresses(Rows& rows) {
  const auto prepare = [](Case c) {
    c.wave.m0 &= 0x3fc;
    for (int lane = 0; lane < kLanes; ++lane) c.wave.v[4][lane] = 4 * c.random.below(6);
  };
  const auto addScratchLoad = [&](const char* text, bool addsRegister) {
    const auto reference = [=](const Wave& in, Outcome out) {
      forActiveLanes(in, [&](int lane) {
        std::memcpy(&out.wave.v[0][lane], out.memory.scratch[lane] + 8 + (addsRegister ? in.v[4][lane] : 0),
                    4);
      });
    };
    rows.push_back(memoryRow(text, reference, prepare));
  };
  addScratchLoad("scratch_load_dword v0, v4, s40 offset:8", true);
  addScratchLoad("v_add_u32 v16, s40, v4; scratch_load_dword v0, v16, off offset:8", true);
  addScratchLoad("scratch_load_dword v0, off, s40 offset:8", false);
  const auto toLocal = [](const Wave& in, Outcome out) {
    forActiveLanes(in, [&](int lane) {
      std::memcpy(&out.memory.local[in.m0 + 4 * lane], out.memory.global + in.v[4][lane], 4);
    });
  };
  rows.push_back(memoryRow("global_load_lds_dword v4, s[36:37]", toLocal, prepare));
}

}  // namespace

void addGfx942Rows(Rows& rows) {
  const size_t first = rows.size();
  addNewArithmetic(rows);
  addByteFloats(rows, "fp8", 3);
  addByteFloats(rows, "bf8", 2);
  addStochasticRounding(rows, "fp8", 3);
  addStochasticRounding(rows, "bf8", 2);
  addNewAddresses(rows);
  addGfx942AtomicRows(rows);
  for (size_t i = first; i < rows.size(); ++i) rows[i].gpu = "gfx942";
}

}  // namespace wavetank::test
