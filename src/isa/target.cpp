#include "isa/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace wavetank::isa {
namespace {

struct Gpu {
  uint8_t number;
  std::string_view name;
};

// EF_AMDGPU_MACH, from "ELF Code Object" in LLVM's AMDGPUUsage.
constexpr auto kGpus = std::to_array<Gpu>({
    {0x20, "gfx600"},         {0x21, "gfx601"},          {0x22, "gfx700"},          {0x23, "gfx701"},
    {0x24, "gfx702"},         {0x25, "gfx703"},          {0x26, "gfx704"},          {0x28, "gfx801"},
    {0x29, "gfx802"},         {0x2a, "gfx803"},          {0x2b, "gfx810"},          {0x2c, "gfx900"},
    {0x2d, "gfx902"},         {0x2e, "gfx904"},          {0x2f, "gfx906"},          {0x30, "gfx908"},
    {0x31, "gfx909"},         {0x32, "gfx90c"},          {0x33, "gfx1010"},         {0x34, "gfx1011"},
    {0x35, "gfx1012"},        {0x36, "gfx1030"},         {0x37, "gfx1031"},         {0x38, "gfx1032"},
    {0x39, "gfx1033"},        {0x3a, "gfx602"},          {0x3b, "gfx705"},          {0x3c, "gfx805"},
    {0x3d, "gfx1035"},        {0x3e, "gfx1034"},         {0x3f, "gfx90a"},          {0x40, "gfx940"},
    {0x41, "gfx1100"},        {0x42, "gfx1013"},         {0x43, "gfx1150"},         {0x44, "gfx1103"},
    {0x45, "gfx1036"},        {0x46, "gfx1101"},         {0x47, "gfx1102"},         {0x48, "gfx1200"},
    {0x4a, "gfx1151"},        {0x4b, "gfx941"},          {0x4c, "gfx942"},          {0x4e, "gfx1201"},
    {0x51, "gfx9-generic"},   {0x52, "gfx10-1-generic"}, {0x53, "gfx10-3-generic"}, {0x54, "gfx11-generic"},
    {0x55, "gfx1152"},        {0x59, "gfx12-generic"},   {0x4f, "gfx950"},          {0x58, "gfx1153"},
    {0x5f, "gfx9-4-generic"},
});

struct Member {
  std::string_view family;
  std::string_view gpu;
};

// From "AMDGPU Generic Processors", as far as wavetank has the GPUs. The oldest of a family is first.
constexpr auto kMembers = std::to_array<Member>(
    {{"gfx9-generic", "gfx900"}, {"gfx9-generic", "gfx906"}, {"gfx9-4-generic", "gfx942"}});

constexpr unsigned kXnackShift = 8;
constexpr unsigned kSrameccShift = 10;

// A feature's two bits mean unsupported, any, off or on.
std::string featureSuffix(std::string_view name, uint32_t bits) {
  return (bits & 2) != 0 ? fmt::format(":{}{}", name, (bits & 1) != 0 ? '+' : '-') : "";
}

}  // namespace

std::string gpuName(const Elf64_Ehdr& header) {
  const auto number = static_cast<uint8_t>(header.e_flags);
  const auto* found = std::ranges::find(kGpus, number, &Gpu::number);
  return found != kGpus.end() ? std::string(found->name) : fmt::format("unknown-{:#x}", number);
}

std::string targetName(const Elf64_Ehdr& header) {
  if (codeObjectVersion(header) < 4) return gpuName(header);
  return gpuName(header) + featureSuffix("sramecc", header.e_flags >> kSrameccShift) +
         featureSuffix("xnack", header.e_flags >> kXnackShift);
}

bool runsOn(std::string_view target, std::string_view gpu) {
  return target == gpu || std::ranges::any_of(kMembers, [&](const Member& member) {
           return member.family == target && member.gpu == gpu;
         });
}

std::string_view baseGpu(std::string_view target) {
  const auto* member = std::ranges::find(kMembers, target, &Member::family);
  return member != kMembers.end() ? member->gpu : target;
}

bool isRdna(std::string_view target) { return target.starts_with("gfx1"); }

}  // namespace wavetank::isa
