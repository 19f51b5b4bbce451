// Links bitcode into a code object.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "api/hiprtc/call.h"
#include "api/hiprtc/link_inputs.h"
#include "clc/isolation/scratch.h"
#include "runtime/findings.h"
#include "runtime/runtime.h"
#include "support/error.h"
#include "support/files.h"

namespace wavetank::hiprtc {

struct Link {
  std::vector<std::string> options;
  std::span<char> errorLog;
  std::vector<std::string> modules{};
  std::string executable{};

  // Where the program has given no buffer, it could not otherwise learn the cause.
  void tell(std::string_view errors) const {
    if (errorLog.empty()) return printText(errors);
    errorLog[errors.copy(errorLog.data(), errorLog.size() - 1)] = '\0';
  }
};

namespace {

using Links = Handles<Link, Result::InvalidInput>;

// Of hipJitOption. The others are for CUDA only, and AMD's ignores them too.
constexpr int kErrorLog = 5;
constexpr int kErrorLogSize = 6;
constexpr int kOptimizationLevel = 7;
constexpr int kBackEndOptions = 10000;
constexpr int kBackEndOptionCount = 10001;

// Of hipJitInputType. Those before bitcode are CUDA's.
constexpr int kBitcode = 100;
constexpr int kArchive = 102;
constexpr int kSpirv = 103;

Link linkWith(std::span<const int> options, void* const* values) {
  std::map<int, void*> given;
  for (const int option : options) given[option] = *values++;
  // Numbers stand in the place of pointers.
  const auto number = [&](int option) {
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(given[option]));
  };
  for (const int pointer : {kErrorLog, kBackEndOptions})
    expect(!given.contains(pointer) || given[pointer] != nullptr, Result::InvalidOption);
  Link link;
  if (given.contains(kErrorLog))
    link.errorLog = {static_cast<char*>(given[kErrorLog]), number(kErrorLogSize)};
  if (given.contains(kOptimizationLevel))
    link.options.push_back(fmt::format("-O{}", number(kOptimizationLevel)));
  const auto* words = static_cast<const char* const*>(given[kBackEndOptions]);
  for (uint32_t i = 0; words != nullptr && i < number(kBackEndOptionCount); ++i)
    link.options.emplace_back(&required(words[i]));
  return link;
}

void addInput(Link* handle, int type, std::string_view name, const std::function<std::string()>& read) {
  const auto link = Links::find(handle);
  if (type == kSpirv)
    runtime::reportUnsupported("hiprtc is given SPIR-V to link, which wavetank cannot translate");
  expect(type >= kBitcode && type <= kArchive);
  try {
    const runtime::Runtime& runtime = runtime::Runtime::get();
    std::ranges::move(modulesIn(read(), runtime.gpu().target, runtime.xnack()),
                      std::back_inserter(link->modules));
  } catch (const Error& error) {
    link->tell(fmt::format("wavetank: error: hiprtc cannot link '{}': {}\n", name, error.what()));
    expect(false, Result::ProgramCreationFailure);
  }
}

}  // namespace

HIPRTC_API Result hiprtcLinkCreate(unsigned count, const int* options, void* const* values, Link** link) {
  return call([&] {
    expect(link != nullptr && (count == 0 || (options != nullptr && values != nullptr)));
    *link = Links::add(std::make_shared<Link>(linkWith({options, count}, values)));
  });
}

HIPRTC_API Result hiprtcLinkAddFile(Link* link, int type, const char* path, unsigned /*count*/,
                                    const int* /*options*/, void* const* /*values*/) {
  return call(
      [&] { addInput(link, type, &required(path), [&] { return readFile(path, clc::kLargestFile); }); });
}

HIPRTC_API Result hiprtcLinkAddData(Link* link, int type, const char* data, size_t size, const char* name,
                                    unsigned /*count*/, const int* /*options*/, void* const* /*values*/) {
  return call([&] {
    expect(data != nullptr && size > 0);
    addInput(link, type, name != nullptr ? name : "its input", [&] { return std::string(data, size); });
  });
}

HIPRTC_API Result hiprtcLinkComplete(Link* handle, void** code, size_t* size) {
  return call([&] {
    expect(code != nullptr && size != nullptr);
    const auto link = Links::find(handle);
    clc::Result result = clc::hip::link(link->modules, link->options, currentTarget(), currentOptions());
    announce(result);
    if (result.status != clc::Status::Success && result.status != clc::Status::NoCompiler)
      link->tell(result.log);
    expect(result.status == clc::Status::Success, Result::Linking);
    link->executable = std::move(result.binary);
    *code = link->executable.data();
    *size = link->executable.size();
  });
}

HIPRTC_API Result hiprtcLinkDestroy(Link* link) {
  return call([&] { Links::remove(link); });
}

}  // namespace wavetank::hiprtc
