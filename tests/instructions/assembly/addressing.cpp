#include "instructions/assembly/addressing.h"

#include <numeric>

namespace wavetank::test {
namespace {

// v[16:17] = the base of the lane's window + v4.
constexpr const char* kFlatAddress =
    "v_mov_b32 v16, s36; v_mov_b32 v17, s37; "
    "v_cmp_eq_u32 s[48:49], 1, v5; v_mov_b32 v18, s38; v_mov_b32 v19, s39; "
    "v_cndmask_b32 v16, v16, v18, s[48:49]; v_cndmask_b32 v17, v17, v19, s[48:49]; "
    "v_cmp_eq_u32 s[48:49], 2, v5; v_mov_b32 v18, s40; v_mov_b32 v19, s41; "
    "v_cndmask_b32 v16, v16, v18, s[48:49]; v_cndmask_b32 v17, v17, v19, s[48:49]; "
    "v_mad_u64_u32 v[16:17], s[48:49], v4, 1, v[16:17]; ";

// s[48:51] = a raw buffer over the global window.
std::string descriptor(u32 recordBytes) {
  return "s_mov_b64 s[48:49], s[36:37]; s_movk_i32 s50, " + std::to_string(recordBytes) +
         "; s_mov_b32 s51, 0x20000; ";
}

std::vector<u32> chooseSlots(Case c, Sharing sharing) {
  std::vector<u32> slots(kLanes);
  std::iota(slots.begin(), slots.end(), 0);
  for (u32 lane = 0; lane < kLanes; ++lane) {
    switch (c.index % 5) {
      case 0: break;
      case 1: slots[lane] = kLanes - 1 - lane; break;
      case 2: slots[lane] = 2 * lane; break;
      case 3: std::swap(slots[lane], slots[c.random.below(lane + 1)]); break;
      default: slots[lane] = sharing == Sharing::Often ? c.random.below(1 + c.index / 5 % 4) : lane ^ 1;
    }
  }
  return slots;
}

}  // namespace

std::string Addressing::text(const std::string& operation, const std::string& result, const std::string& data,
                             const std::string& modifiers) const {
  std::string operands = (result.empty() ? "" : result + ", ") + address + (data.empty() ? "" : ", " + data);
  // A buffer instruction has one register operand, for data and result alike.
  if (prefix == "buffer_") operands = (data.empty() ? result : data) + ", " + address;
  return setup + prefix + operation + " " + operands + tail + modifiers;
}

u8* Addressing::locate(const Wave& in, Memory& memory, int lane) const {
  u8* const bases[] = {memory.global, memory.local, memory.scratch[lane]};
  return in.v[4][lane] < recordBytes ? bases[in.v[5][lane]] + in.v[4][lane] : nullptr;
}

std::vector<Addressing> globalAddressings() {
  return {{"global_", "v_add_u32 v16, 4096, v4; ", "v16", ", s[36:37] offset:-4096", 1 << kGlobal},
          {"global_",
           "v_mad_i64_i32 v[18:19], s[48:49], -16, 3, s[36:37]; "
           "v_mad_u64_u32 v[16:17], s[48:49], v4, 1, v[18:19]; ",
           "v[16:17]", ", off offset:48", 1 << kGlobal}};
}

std::vector<Addressing> flatAddressings(u32 windows) {
  return {{"flat_", kFlatAddress, "v[16:17]", "", windows}};
}

std::vector<Addressing> scratchAddressings() {
  return {{"scratch_", "v_add3_u32 v16, s40, v4, 8; ", "v16", ", off offset:-8", 1 << kScratch}};
}

std::vector<Addressing> bufferAddressings() {
  return {{"buffer_", descriptor(kWindowBytes), "v4", ", s[48:51], 0 offen", 1 << kGlobal},
          {"buffer_", descriptor(192), "v4", ", s[48:51], 0 offen", 1 << kGlobal, 192}};
}

Addressing localAddressing() {
  return {"ds_", "v_subrev_u32 v16, 16, v4; ", "v16", " offset:16", 1 << kLocal};
}

void chooseAddresses(Case c, const Addressing& addressing, u32 size, u32 alignment, Sharing sharing) {
  const auto chooseWindow = [&] {
    u32 window = c.random.below(3);
    while (!bit(addressing.windows, window)) window = (window + 1) % 3;
    return window;
  };
  const u32 stride = (size + alignment - 1) / alignment * alignment;
  // No access straddles the end of a short buffer, whose size is a multiple of every stride.
  const u32 start = addressing.recordBytes < kWindowBytes ? 0 : 16 + c.random.below(16) * alignment;
  const u32 commonWindow = chooseWindow();
  const std::vector<u32> slots = chooseSlots(c, sharing);
  for (int lane = 0; lane < kLanes; ++lane) {
    const u32 window = c.index % 2 == 0 ? commonWindow : chooseWindow();
    c.wave.v[5][lane] = window;
    if (!bit(c.wave.exec, lane)) continue;
    c.wave.v[4][lane] = window == kScratch
                            ? slots[lane] % ((kScratchBytes - size) / alignment + 1) * alignment
                            : start + slots[lane] * stride;
  }
}

}  // namespace wavetank::test
