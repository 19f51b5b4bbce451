#include "runtime/card/variant.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/align.h"
#include "runtime/kernel.h"
#include "runtime/runtime.h"
#include "runtime/workers.h"
#include "support/error.h"

namespace wavetank::runtime {

using cuda::Driver;

Variant::Variant(Card& card, ptx::Options options, ptx::Translation translation)
    : card_(card), options_(std::move(options)), translation_(std::move(translation)) {}

// Unloading waits for every running kernel.
Variant::~Variant() {
  if (module_)
    runOnWorker([&card = card_, module = module_] { card.attempt(&Driver::cuModuleUnload, module); });
}

void Variant::load(const Kernel& kernel, const KernelCache& cache) {
  if (function_) return;
  const std::string cubin = cache.assemble(kernel, translation_);
  std::string().swap(translation_.text);
  Runtime& runtime = Runtime::get();
  stop_ = runtime.memory().allocateUnlisted(sizeof(ptx::Stop), Memory::Use::HostBuffer);
  if (!stop_) throw Error(fmt::format("no pinned memory is left for the kernel {}", kernel.displayName()));

  card_.call(&Driver::cuModuleLoadData, &module_, cubin.c_str());
  card_.call(&Driver::cuModuleGetFunction, &function_, module_, options_.entryName.c_str());
  // Without asking, a block gets at most 48 KiB. Asking takes nothing from launches that use less.
  int fixedBytes = 0;
  card_.call(&Driver::cuFuncGetAttribute, &fixedBytes, cuda::FunctionAttribute::StaticSharedBytes, function_);
  mostSharedBytes_ =
      std::min(ptx::sharedBytesFor(runtime.gpu().localBytes), card_.info().sharedBytes - fixedBytes);
  card_.call(&Driver::cuFuncSetAttribute, function_, cuda::FunctionAttribute::MaxDynamicSharedBytes,
             static_cast<int>(mostSharedBytes_));
}

const ptx::Stop& Variant::stop() const { return *reinterpret_cast<const ptx::Stop*>(pointerTo(stop_->base)); }

// A program that tries many sizes of group would spend its time translating.
ptx::Shape Variants::shapeFor(const Need& need) const {
  constexpr size_t kMostShapes = 3;
  const auto hasShape = [&](const Variant& variant) { return variant.options().shape == need.shape; };
  return variants_.size() < kMostShapes || std::ranges::any_of(variants_, hasShape) ? need.shape
                                                                                    : ptx::Shape{};
}

Variant* Variants::known(const ptx::Shape& shape, const Need& need, bool trustsAlignment) {
  for (Variant& variant : variants_) {
    const ptx::Options& options = variant.options();
    if (options.shape == shape && options.privateBytes == need.privateBytes &&
        options.trustsAlignment == trustsAlignment)
      return &variant;
  }
  return nullptr;
}

bool Variants::isLoaded(const Need& need) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const Variant* variant = known(shapeFor(need), need, true);
  if (variant && !variant->translation().serves(need.arguments)) variant = known(shapeFor(need), need, false);
  return variant && variant->wasLaunched();
}

const Variant& Variants::find(Card& card, const KernelCache& cache, const Kernel& kernel, const Need& need) {
  const std::lock_guard lock(mutex_);
  const ptx::Shape shape = shapeFor(need);
  const auto translated = [&](bool trustsAlignment) -> Variant& {
    if (Variant* variant = known(shape, need, trustsAlignment)) return *variant;
    const ptx::Options options{.argumentBytes = kernel.argumentBytes(),
                               .fixedLocalBytes = kernel.info().descriptor.groupSegmentSize,
                               .privateBytes = need.privateBytes,
                               .shape = shape,
                               .trustsAlignment = trustsAlignment,
                               .checked = Runtime::get().memory().isChecked()};
    return variants_.emplace_back(card, options, cache.translate(kernel, options));
  };
  Variant& trusting = translated(true);
  Variant& chosen = trusting.translation().serves(need.arguments) ? trusting : translated(false);
  chosen.load(kernel, cache);
  return chosen;
}

}  // namespace wavetank::runtime
