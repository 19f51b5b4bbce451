#include "clc/module.h"

#include <fmt/format.h>

#include "clc/fields.h"
#include "isa/code_object.h"
#include "support/disk_cache.h"

namespace wavetank::clc {
namespace {

constexpr std::string_view kMagic = "wavetank OpenCL module 1\n";

}  // namespace

std::string encodeModule(const Module& module) {
  const std::string body =
      packFields({module.kind == BinaryKind::Library ? "library" : "object", module.gpu,
                  fmt::format("{}", fmt::join(module.code.arguments(), " ")), module.bitcode});
  return std::string(kMagic) + packFields({hashOf(body), body});
}

std::optional<Module> decodeModule(std::string_view binary) {
  if (!binary.starts_with(kMagic)) return std::nullopt;
  const std::vector<std::string> sealed = unpackFields(binary.substr(kMagic.size()));
  if (sealed.size() != 2 || sealed[0] != hashOf(sealed[1])) return std::nullopt;
  const std::vector<std::string> fields = unpackFields(sealed[1]);
  if (fields.size() != 4) return std::nullopt;
  return Module{fields[0] == "library" ? BinaryKind::Library : BinaryKind::Object, fields[1],
                parseBuildOptions(fields[2], "/").code, fields[3]};
}

std::optional<BinaryInfo> identify(std::string_view binary) {
  try {
    if (const std::optional<Module> module = decodeModule(binary))
      return BinaryInfo{module->kind, module->gpu};
    const isa::CodeObject code(std::as_bytes(std::span(binary)));
    code.kernels();  // throws if their metadata is damaged
    return BinaryInfo{BinaryKind::Executable, std::string(code.gpu())};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace wavetank::clc
