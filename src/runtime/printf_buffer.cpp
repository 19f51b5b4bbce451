#include "runtime/printf_buffer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "runtime/align.h"
#include "runtime/kernel.h"
#include "runtime/module.h"
#include "runtime/printf_records.h"
#include "runtime/runtime.h"

namespace wavetank::runtime {
namespace {

struct Header {
  uint32_t used = 0;      // by records
  uint32_t capacity = 0;  // with this header
};

}  // namespace

PrintfBuffer::PrintfBuffer(const Kernel& kernel)
    : kernel_(kernel),
      pages_(Runtime::get().memory().allocateUnlisted(sizeof(Header) + kBytes, Memory::Use::HostBuffer)) {
  if (!pages_) throw Error("no memory is left for the printf buffer");
  const Header header{.capacity = static_cast<uint32_t>(pages_->size)};
  std::memcpy(pointerTo(address()), &header, sizeof header);
}

void PrintfBuffer::print() const {
  Header header;
  std::memcpy(&header, pointerTo(address()), sizeof header);
  if (header.used == 0) return;
  const uint32_t used = std::min(header.used, kBytes);
  std::string_view records(reinterpret_cast<const char*>(pointerTo(address() + sizeof header)), used);
  const auto write = [](const std::string& text, std::FILE* stream) {
    std::fwrite(text.data(), 1, text.size(), stream);
  };
  const uint64_t largest = printRecords(kernel_.module().object().printfFormats(), records, write);
  std::fflush(stdout);

  const auto warn = [&](std::string_view cause) {
    printMessage(
        fmt::format("warning: printf output of kernel {} is lost: {}", kernel_.displayName(), cause));
  };
  if (!records.empty()) return warn("a record is unfinished, or its format is not in the code object");
  if (largest > kBytes - used) warn(fmt::format("the launch filled its buffer of {} MiB", kBytes >> 20));
}

}  // namespace wavetank::runtime
