#include "api/hiprtc/link_inputs.h"

#include <ar.h>
#include <fmt/core.h>

#include <charconv>

#include "isa/bundle.h"
#include "isa/bytes.h"

namespace wavetank::hiprtc {
namespace {

constexpr std::string_view kBitcodeMagic = "BC\xc0\xde";

std::string moduleIn(isa::Bytes input, std::string_view gpu, bool xnack) {
  if (isa::asText(input).starts_with(kBitcodeMagic)) return std::string(isa::asText(input));
  if (!isa::startsBundle(input)) throw Error("it is neither LLVM bitcode nor an offload bundle");
  const std::vector<isa::BundleEntry> entries = isa::readBundle(input);
  const isa::BundleEntry* entry = isa::selectEntry(entries, gpu, xnack);
  if (entry == nullptr || !isa::asText(entry->code).starts_with(kBitcodeMagic))
    throw Error(fmt::format("the bundle holds no bitcode for {}", gpu));
  return std::string(isa::asText(entry->code));
}

}  // namespace

std::vector<std::string> modulesIn(std::string_view input, std::string_view gpu, bool xnack) {
  const isa::Bytes bytes = std::as_bytes(std::span(input));
  if (!input.starts_with(ARMAG)) return {moduleIn(bytes, gpu, xnack)};
  std::vector<std::string> modules;
  for (uint64_t offset = SARMAG; offset < bytes.size();) {
    const auto header = isa::readAt<ar_hdr>(bytes, offset, "an archive's member");
    uint64_t size = 0;
    std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size);
    const isa::Bytes member = isa::slice(bytes, offset + sizeof header, size, "an archive's member");
    // The index and the table of long names have no number after their slash.
    const bool isTable =
        header.ar_name[0] == '/' && std::isdigit(static_cast<unsigned char>(header.ar_name[1])) == 0;
    if (!isTable) modules.push_back(moduleIn(member, gpu, xnack));
    offset += sizeof header + size + size % 2;
  }
  return modules;
}

}  // namespace wavetank::hiprtc
