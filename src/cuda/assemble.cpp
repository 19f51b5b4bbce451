#include "cuda/assemble.h"

#include <vector>

namespace wavetank::cuda {

Assembled assemble(const Driver& driver, std::string ptx) {
  constexpr size_t kLogBytes = 4096;
  std::vector<char> log(kLogBytes + 1);
  // The driver writes to these until the link is destroyed.
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(kLogBytes)};

  Link* link = nullptr;
  Assembled made;
  const auto succeeds = [&](const auto& entry, auto... arguments) {
    made.result = entry(arguments...);
    if (made.result != Result::Success) made.failedCall = entry.name;
    return made.result == Result::Success;
  };
  if (!succeeds(driver.cuLinkCreate, options.size(), options.data(), values.data(), &link)) return made;
  void* cubin = nullptr;
  size_t bytes = 0;
  if (succeeds(driver.cuLinkAddData, link, JitInput::Ptx, ptx.data(), ptx.size() + 1, "kernel.ptx", 0,
               nullptr, nullptr) &&
      succeeds(driver.cuLinkComplete, link, &cubin, &bytes))
    made.cubin.assign(static_cast<const char*>(cubin), bytes);
  made.errors = log.data();
  driver.cuLinkDestroy(link);
  return made;
}

}  // namespace wavetank::cuda
