#include "runtime/card/translation_file.h"

#include <cstring>
#include <type_traits>

#include "support/error.h"

namespace wavetank::runtime {
namespace {

struct Writer {
  std::string bytes;

  void raw(void* from, size_t size) { bytes.append(static_cast<const char*>(from), size); }
  void expectAtLeast(size_t /*size*/) const {}
};

struct Reader {
  std::string_view bytes;

  void raw(void* to, size_t size) {
    expectAtLeast(size);
    std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  void expectAtLeast(size_t size) const {
    if (size > bytes.size()) throw Error("a cached translation is damaged");
  }
};

// Serves both directions. Naming every member makes a new one an error here, and not a silent loss.
template <class File, class Value>
void transfer(File& file, Value& value) {
  const auto members = [&](auto&... all) { (transfer(file, all), ...); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    file.raw(&value, sizeof value);
  } else if constexpr (std::is_same_v<Value, ptx::Translation>) {
    auto& [text, parameterBytes, stops, accesses, alignedWords, callsHost, mayWait] = value;
    members(text, parameterBytes, stops, accesses, alignedWords, callsHost, mayWait);
  } else if constexpr (std::is_same_v<Value, ptx::StopSite>) {
    auto& [kind, pc, message] = value;
    members(kind, pc, message);
  } else {
    size_t count = value.size();
    members(count);
    file.expectAtLeast(count);
    value.resize(count);
    if constexpr (std::is_same_v<Value, std::string>) {
      file.raw(value.data(), count);
    } else {
      for (auto& element : value) members(element);
    }
  }
}

}  // namespace

std::string writeTranslation(ptx::Translation translation) {
  Writer writer;
  transfer(writer, translation);
  return std::move(writer.bytes);
}

ptx::Translation readTranslation(std::string_view bytes) {
  Reader reader{bytes};
  ptx::Translation translation;
  transfer(reader, translation);
  return translation;
}

}  // namespace wavetank::runtime
