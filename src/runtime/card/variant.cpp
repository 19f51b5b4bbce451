#include "runtime/card/variant.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/align.h"
#include "runtime/kernel.h"
#include "runtime/runtime.h"
#include "support/error.h"

namespace wavetank::runtime {

using cuda::Driver;

Variant::Variant(Card& card, ptx::Options options, ptx::Translation translation)
    : card_(card), options_(std::move(options)), translation_(std::move(translation)) {}

Variant::~Variant() {
  if (module_) card_.attempt(&Driver::cuModuleUnload, module_);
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

const Variant& Variants::find(Card& card, const KernelCache& cache, const Kernel& kernel, const Need& need) {
  // A program that tries many sizes of group would spend its time translating.
  constexpr size_t kMostShapes = 3;
  const std::lock_guard lock(mutex_);
  const auto hasShape = [&](const Variant& known) { return known.options().shape == need.shape; };
  const ptx::Shape shape =
      variants_.size() < kMostShapes || std::ranges::any_of(variants_, hasShape) ? need.shape : ptx::Shape{};
  const auto translated = [&](bool trustsAlignment) -> Variant& {
    for (Variant& known : variants_) {
      const ptx::Options& options = known.options();
      if (options.shape == shape && options.privateBytes == need.privateBytes &&
          options.trustsAlignment == trustsAlignment)
        return known;
    }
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
