#include "report/atomic_calls.h"

#include <map>
#include <mutex>

#include "isa/source_lines.h"
#include "report/excerpts.h"
#include "report/images.h"
#include "support/global.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

struct Known {
  std::mutex mutex;
  std::map<const DeviceImage*, isa::SourceLines> lines;
  std::map<TraceRef, bool> answers;
};

// A function with a body would have a frame of its own, so a call at the innermost place is a builtin's.
bool callsAtomicBuiltin(const isa::SourceFrame& frame) {
  const std::string line = sourceLine(frame.file, frame.line);
  if (frame.column == 0 || frame.column > line.size()) return false;
  const std::string_view text = std::string_view(line).substr(frame.column - 1);
  const std::string_view name = text.substr(0, text.find_first_not_of("_abcdefghijklmnopqrstuvwxyz1"));
  return trimmed(text.substr(name.size())).starts_with('(') &&
         (name.find("atomic_") != std::string_view::npos || name.starts_with("atom_"));
}

}  // namespace

bool isAtomicInSource(TraceRef site) {
  if (site == nullptr || site->deviceImage == nullptr || site->deviceImage->file.empty()) return false;
  auto& known = global<Known>();
  const std::lock_guard lock(known.mutex);
  const auto [answer, isNew] = known.answers.try_emplace(site);
  if (!isNew) return answer->second;
  isa::SourceLines& lines =
      known.lines.try_emplace(site->deviceImage, isa::Bytes(site->deviceImage->file)).first->second;
  const std::vector<isa::SourceFrame> frames = lines.framesAt(site->addresses.front());
  return answer->second = !frames.empty() && callsAtomicBuiltin(frames.front());
}

}  // namespace wavetank::report
