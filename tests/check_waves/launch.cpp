#include "check_waves/launch.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace wavetank::check::test {
namespace {

std::vector<Finding> findings;

report::TraceRef siteAt(uint64_t line) { return report::hostTrace({&line, 1}); }

}  // namespace

// `elements` is room for the addresses.
WaveAccess Wave::describe(Operation operation, uint64_t line, At at, ir::AtomicOp op, ir::Lanes& addresses,
                          std::array<uint64_t, ir::kWaveSize>& elements) const {
  addresses = {nullptr, at.offset + (at.isLocal ? 0 : launch.block.base), at.stride};
  const uint64_t first = addresses[std::countr_zero(at.lanes)];
  const uint64_t last = addresses[std::bit_width(at.lanes) - 1];
  // Odd lines give their addresses lane by lane.
  for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) elements[lane] = addresses[lane];
  if (line % 2 != 0) addresses = {elements.data()};
  return {.operation = operation,
          .access = {at.isLocal ? ir::Space::Local : ir::Space::Global, at.bytes, op, at.flags},
          .wave = index,
          .site = siteAt(line),
          .lanes = at.lanes,
          .addresses = addresses,
          .start = std::min(first, last),
          .end = std::max(first, last) + at.bytes,
          .block = at.isLocal ? nullptr : &launch.block,
          .memoryOffset = at.isLocal ? reinterpret_cast<uintptr_t>(launch.local.data()) : 0,
          .data = {}};
}

void Wave::loadLocalRun(uint64_t line, At at, uint32_t count, uint32_t distance) const {
  Echoes& echoes = launch.echoes.emplace_back();
  for (uint32_t i = 0; i < count; i++) echoes.loads.push_back({i * distance, at.bytes, siteAt(line + i)});
  echoes.reach = (count - 1) * distance + at.bytes;
  ir::Lanes addresses;
  std::array<uint64_t, ir::kWaveSize> elements{};
  if (order.takeLocalLoads(describe(Operation::Load, line, at, ir::AtomicOp::None, addresses, elements),
                           echoes))
    return;
  for (uint32_t i = 0; i < count; i++, at.offset += distance) load(line + i, at);
}

void Wave::access(Operation operation, uint64_t line, At at, ir::AtomicOp op, uint32_t value) const {
  ir::Lanes addresses;
  std::array<uint64_t, ir::kWaveSize> elements{};
  WaveAccess event = describe(operation, line, at, op, addresses, elements);
  std::vector<ir::Lanes> data((at.bytes + 3) / 4, {nullptr, value, 0, 4});
  if (op == ir::AtomicOp::CompareSwap) data.push_back({nullptr, 0, 0, 4});
  event.data = data;
  order.beforeAccess(event);
  for (uint32_t lane = 0; lane < ir::kWaveSize && at.isLocal && operation == Operation::Store; lane++) {
    if ((at.lanes >> lane & 1U) != 0) event.copyStored(lane, &launch.local[addresses[lane]]);
  }
  data.push_back({nullptr, 0, 0, 4});
  event.data = data;
  if (isSyncRead(operation, event.access)) order.afterSyncRead(event);
}

void Wave::load(uint64_t line, At at) const { access(Operation::Load, line, at, ir::AtomicOp::None, 0); }

void Wave::poll(uint64_t line, At at) const {
  at.flags |= ir::kCoherent;
  load(line, at);
}

void Wave::store(uint64_t line, At at, uint32_t value) const {
  access(Operation::Store, line, at, ir::AtomicOp::None, value);
}

void Wave::atomic(uint64_t line, At at, ir::AtomicOp op, uint32_t value) const {
  access(Operation::Atomic, line, at, op, value);
}

void Wave::reachBarrier(uint64_t line) const { order.reachBarrier(1U << index, siteAt(line)); }

void Group::barrier() const {
  for (uint32_t wave = 0; wave < waveCount; wave++) (*this)[wave].reachBarrier(1000);
  order.openBarrier();
}

Launch::Launch(uint32_t groups, size_t blockBytes) {
  findings.clear();
  info.gridSize = {groups * 256, 1, 1};
  info.groupSize = {256, 1, 1};
  info.localBytes = 16384;
  local.resize(info.localBytes);
  block.size = blockBytes;
  block.base = reinterpret_cast<uintptr_t>(
      mmap(nullptr, blockBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  order_ = makeLaunchOrder(info);
}

Launch::~Launch() {
  finish();
  munmap(reinterpret_cast<void*>(block.base), block.size);
}

Group Launch::begin(uint32_t number, uint32_t waveCount) {
  GroupOrder& order = *groups_.emplace_back(order_->makeGroupOrder());
  order.begin({number, 0, 0}, waveCount);
  return {*this, order, waveCount};
}

std::vector<Finding> Launch::finish() {
  groups_.clear();
  order_.reset();
  return std::exchange(findings, {});
}

}  // namespace wavetank::check::test

// These stand in for the process's sink, whose findings cannot be taken back between tests.
namespace wavetank::report {

bool wants(Kind /*kind*/) { return true; }
void noteReducedCoverage(std::string_view what) { ADD_FAILURE() << what; }
void endRun() { throw check::test::RunEnded{}; }

void emit(Kind kind, const std::vector<Place>& places, const std::function<Details()>& describe,
          uint64_t /*count*/) {
  check::test::Finding finding{kind, {}, describe()};
  for (const Place& place : places) {
    if (place.trace != nullptr) finding.lines.push_back(place.trace->addresses[0]);
  }
  const auto isSame = [&](const auto& other) { return other.kind == kind && other.lines == finding.lines; };
  if (std::ranges::none_of(check::test::findings, isSame))
    check::test::findings.push_back(std::move(finding));
}

}  // namespace wavetank::report
