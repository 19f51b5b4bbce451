#include "runtime/module.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "isa/bundle.h"
#include "isa/target.h"
#include "lift/lift.h"
#include "runtime/align.h"
#include "runtime/image_blocks.h"
#include "runtime/kernel.h"
#include "runtime/runtime.h"
#include "support/disk_cache.h"
#include "support/mapped_file.h"

namespace wavetank::runtime {
namespace {

// A managed variable `x` is a pointer. The compiler puts its size and first value in `x.managed`.
constexpr std::string_view kManagedSuffix = ".managed";

std::string explainMissingTarget(std::span<const isa::BundleEntry> entries, std::string_view origin) {
  const Runtime& runtime = Runtime::get();
  const std::string_view gpu = runtime.gpu().target;
  std::vector<std::string_view> held;
  for (const isa::BundleEntry& entry : entries) held.emplace_back(entry.target);
  std::string text = held.empty()
                         ? fmt::format("{} holds no GPU code", origin)
                         : fmt::format("{} holds GPU code only for {}", origin, fmt::join(held, ", "));
  if (isa::selectEntry(entries, gpu, !runtime.xnack()))
    return text + fmt::format("; run it with HSA_XNACK={:d}, or rebuild it with --offload-arch={}",
                              !runtime.xnack(), gpu);
  for (const GpuModel& other : gpuModels()) {
    if (isa::selectEntry(entries, other.target, runtime.xnack()))
      return text + fmt::format(", but the GPU is a {}; run it with --gpu {}", gpu, other.target);
  }
  const bool onlyRdna = !held.empty() && std::ranges::all_of(held, isa::isRdna);
  return text +
         fmt::format("{} {}; rebuild it with --offload-arch={}",
                     onlyRdna
                         ? ". That is RDNA code, which wavetank cannot run: it runs GCN and CDNA code, for"
                         : ", and wavetank runs",
                     fmt::join(lift::supportedGpus(), ", "), gpu);
}

std::shared_ptr<Module> fromEntries(std::span<const isa::BundleEntry> entries, const std::string& origin) {
  const Runtime& runtime = Runtime::get();
  const isa::BundleEntry* entry = isa::selectEntry(entries, runtime.gpu().target, runtime.xnack());
  if (!entry) throw NoTargetError(explainMissingTarget(entries, origin));
  auto module = std::make_shared<Module>(entry->code, origin);
  if (module->object().gpu() != entry->gpu())
    throw Error(fmt::format("its entry for {} holds code for {}", entry->gpu(), module->object().gpu()));
  module->object().kernels();  // so that damaged metadata is found now
  return module;
}

// Adds the origin to what the readers say of damaged code.
template <class Work>
auto reading(std::string_view origin, const Work& work) {
  try {
    return work();
  } catch (const NoTargetError&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("cannot load the GPU code of {}: {}", origin, error.what()));
  }
}

std::byte* locate(const isa::Symbol& symbol, std::span<std::byte> image) {
  if (symbol.address > image.size() || symbol.size > image.size() - symbol.address)
    throw Error(fmt::format("the variable {} lies outside the code object", symbol.name));
  return image.data() + symbol.address;
}

}  // namespace

std::shared_ptr<Module> Module::fromMemory(const void* start, std::string origin) {
  return reading(origin, [&] { return fromEntries(isa::readBundle(start), origin); });
}

std::shared_ptr<Module> Module::fromBytes(isa::Bytes bytes, std::string origin) {
  return reading(origin, [&] { return fromEntries(isa::readBundle(bytes), origin); });
}

std::shared_ptr<Module> Module::fromFile(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    throw MissingFileError(fmt::format("cannot open {}: {}", path, std::generic_category().message(errno)));
  return reading(path, [&] {
    const MappedFile file(path);
    return fromEntries(isa::readBundle(file.bytes()), path);
  });
}

Module::Module(isa::Bytes code, std::string origin)
    : origin_(std::move(origin)), code_(code.begin(), code.end()), object_(code_) {}

Module::~Module() {
  Memory& memory = Runtime::get().memory();
  for (const auto& [name, variable] : managed_) memory.free(*variable);
  for (const auto& [device, image] : images_) {
    for (const auto& [name, variable] : image.variables) memory.free(*variable);
    for (const check::BlockRef& block : image.blocks)
      if (block) check::Heap::get().retire(*block, nullptr);
  }
}

const std::vector<isa::Kernel>& Module::kernels() const { return object_.kernels(); }

const std::string& Module::hash() const {
  std::call_once(hashed_,
                 [this] { hash_ = hashOf({reinterpret_cast<const char*>(code_.data()), code_.size()}); });
  return hash_;
}

std::shared_ptr<Kernel> Module::findKernel(std::string_view name) {
  const isa::Kernel* info = object_.findKernel(name);
  if (!info) return nullptr;
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Kernel>& kernel = kernels_[info];
  if (!kernel) kernel = reading(origin_, [&] { return std::make_unique<Kernel>(*this, *info); });
  return {shared_from_this(), kernel.get()};
}

AllocationRef Module::findVariable(std::string_view name, uint32_t device) {
  const std::lock_guard lock(mutex_);
  const Variables& ordinary = image(device).variables;
  if (const auto found = managed_.find(name); found != managed_.end()) return found->second;
  const auto found = ordinary.find(name);
  return found == ordinary.end() ? nullptr : found->second;
}

void Module::bindManaged(std::string name, AllocationRef memory) {
  const std::lock_guard lock(mutex_);
  managed_.emplace(std::move(name), std::move(memory));
}

uintptr_t Module::imageBase(uint32_t device) {
  const std::lock_guard lock(mutex_);
  return image(device).pages->base;
}

const Module::Image& Module::image(uint32_t device) {
  if (const auto loaded = images_.find(device); loaded != images_.end()) return loaded->second;
  Memory& memory = Runtime::get().memory();
  Image image;
  reading(origin_, [&] {
    image.pages = memory.allocateUnlisted(std::max<size_t>(object_.imageSize(), 1), Memory::Use::Image);
    if (!image.pages) throw Error(fmt::format("there is no room for its {} bytes", object_.imageSize()));
    memory.storage().initialize({image.pages->base, image.pages->size},
                                [&](std::span<std::byte> bytes) { fill(image, bytes); });
  });
  for (const isa::Symbol& symbol : object_.variables()) {
    if (symbol.size == 0) continue;
    const uintptr_t base = image.pages->base + symbol.address;
    AllocationRef variable = memory.adopt(
        {.base = base, .size = symbol.size, .owner = Owner::Module, .device = device, .name = symbol.name},
        image.pages);
    if (!variable) variable = memory.find(base);  // another name for a variable that is listed already
    if (variable) image.variables.emplace(symbol.name, std::move(variable));
  }
  return images_.emplace(device, std::move(image)).first->second;
}

void Module::fill(Image& image, std::span<std::byte> bytes) {
  object_.load(bytes, image.pages->base);
  for (const isa::Symbol& symbol : object_.variables()) locate(symbol, bytes);
  createManagedVariables(bytes);
  linkManagedVariables(bytes);
  if (!Runtime::get().memory().isChecked()) return;
  for (check::BlockInfo& block : blocksOfImage(object_, bytes, image.pages->base))
    image.blocks.push_back(check::Heap::get().add(std::move(block)));
}

void Module::createManagedVariables(std::span<std::byte> image) {
  for (const isa::Symbol& symbol : object_.variables()) {
    if (!symbol.name.ends_with(kManagedSuffix) || symbol.size == 0) continue;
    const std::string name = symbol.name.substr(0, symbol.name.size() - kManagedSuffix.size());
    if (managed_.contains(name)) continue;
    const AllocationRef variable = Runtime::get().memory().allocate(
        {.size = symbol.size, .kind = MemoryKind::Managed, .owner = Owner::Module, .name = name}, kPageSize);
    if (!variable) throw Error(fmt::format("there is no room for the managed variable {}", name));
    std::memcpy(pointerTo(variable->base), locate(symbol, image), symbol.size);
    managed_.emplace(name, variable);
  }
}

void Module::linkManagedVariables(std::span<std::byte> image) const {
  for (const auto& [name, variable] : managed_) {
    const std::optional<isa::Symbol> pointer = object_.findVariable(name);
    if (pointer && pointer->size == sizeof variable->base)
      std::memcpy(locate(*pointer, image), &variable->base, sizeof variable->base);
  }
}

}  // namespace wavetank::runtime
