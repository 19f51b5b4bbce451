#include "report/timeline_file.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstring>
#include <utility>

#include "report/files.h"
#include "report/locked_file.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/job.h"
#include "support/text.h"

// The file is a header, blocks, and the closing brackets. The first block of each process begins with a
// record that says who that is. Viewers ignore metadata whose name they do not know.

namespace wavetank::report {
namespace {

constexpr const char* kRunVariable = "WAVETANK_TIMELINE_RUN";
constexpr size_t kHeaderBytes = 4096;  // so that blocks can be mapped
constexpr std::string_view kHeaderStart = R"({"traceEvents":[{"ph":"M","name":"wavetank_timeline",)";
constexpr std::string_view kMemberStart =
    ",\n"
    R"({"ph":"M","name":"wavetank_process",)";
constexpr std::string_view kClosing = "\n]}\n";
constexpr uint32_t kAboveAllPids = 1 << 22;

struct Member {
  Run run;
  uint32_t realId = 0;
  uint32_t idInFile = 0;  // 0 for a command
};

uint64_t wallTime() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string newRunId() { return stableHash(fmt::format("{} {} {}", hostName(), ::getpid(), wallTime())); }

// Its texts are hashes, so a record is short and needs no escapes.
Run ownRun() {
  const std::string_view inherited = environmentValue(kRunVariable);
  return {inherited.empty() ? newRunId() : stableHash(inherited), stableHash(hostName()),
          stableHash(jobName()), rankOfProcess()};
}

std::string recordOf(const Member& member) {
  const Run& run = member.run;
  return fmt::format(
      R"({}"pid":{},"tid":0,"ts":0,"args":{{"process":"{}","track":"{}","run":"{}","host":"{}",)"
      R"("job":"{}","rank":"{}"}}}})",
      kMemberStart.substr(2), member.idInFile, member.realId, member.idInFile, run.id, run.host, run.job,
      run.rank ? std::to_string(*run.rank) : "");
}

std::string readRecord(const LockedFile& file, size_t offset) {
  std::string text(256, '\0');
  text.resize(std::max<ssize_t>(::pread(file->descriptor(), text.data(), text.size(), offset), 0));
  return text;
}

std::string textIn(std::string_view record, std::string_view name) {
  const std::string key = fmt::format(R"("{}":")", name);
  const size_t at = record.find(key);
  if (at == record.npos) return "";
  record.remove_prefix(at + key.size());
  return std::string(record.substr(0, record.find('"')));
}

template <typename Number>
std::optional<Number> numberIn(std::string_view record, std::string_view name) {
  const std::string text = textIn(record, name);
  Number number = 0;
  const bool isNumber = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return isNumber ? std::optional(number) : std::nullopt;
}

// Empty if the file is no timeline.
std::optional<uint64_t> epochOf(const LockedFile& file) {
  const std::string header = readRecord(file, 0);
  return header.starts_with(kHeaderStart) ? numberIn<uint64_t>(header, "epoch") : std::nullopt;
}

// A block whose writer was killed as it made it does not count.
size_t endOfBlocks(const LockedFile& file) {
  struct stat status{};
  ::fstat(file->descriptor(), &status);
  const size_t size = std::max<size_t>(status.st_size, kHeaderBytes);
  return size - (size - kHeaderBytes) % TimelineFile::kBlockBytes;
}

std::vector<Member> membersOf(const LockedFile& file) {
  std::vector<Member> members;
  for (size_t at = kHeaderBytes, end = endOfBlocks(file); at < end; at += TimelineFile::kBlockBytes) {
    const std::string record = readRecord(file, at);
    if (!record.starts_with(kMemberStart)) continue;
    members.push_back({{textIn(record, "run"), textIn(record, "host"), textIn(record, "job"),
                        numberIn<uint32_t>(record, "rank")},
                       numberIn<uint32_t>(record, "process").value_or(0),
                       numberIn<uint32_t>(record, "track").value_or(0)});
  }
  return members;
}

bool mayJoin(const std::vector<Member>& members, const Member& own) {
  std::vector<Run> runs;
  for (const Member& member : members) {
    const bool isNeighbour =
        member.run.host == own.run.host && member.realId != own.realId && member.realId - 1 < kAboveAllPids;
    if (isNeighbour && ::kill(static_cast<pid_t>(member.realId), 0) == 0) return true;
    runs.push_back(member.run);
  }
  return runs.empty() || belongTogether(runs, own.run, [](const Run& /*run*/) { return false; });
}

std::string emptyTimeline() {
  std::string text =
      fmt::format(R"({}"pid":0,"tid":0,"ts":0,"args":{{"epoch":"{}"}}}})", kHeaderStart, wallTime());
  text.resize(kHeaderBytes, ' ');
  return text.append(kClosing);
}

}  // namespace

void TimelineFile::beginRun(const std::filesystem::path& pattern) {
  // A command beneath another is part of that one's run.
  if (environmentValue(kRunVariable).empty()) ::setenv(kRunVariable, newRunId().c_str(), 1);
  const TimelineFile file(pattern, false);
}

TimelineFile::TimelineFile(const std::filesystem::path& pattern, bool hasEvents)
    : path_(prepareOutput(reportName(pattern, rankOfProcess().value_or(0), ::getpid()))) {
  Member own{ownRun(), static_cast<uint32_t>(::getpid())};
  while (!block_) {
    const LockedFile file(path_);
    const std::optional<uint64_t> epoch = epochOf(file);
    const std::vector<Member> members = epoch ? membersOf(file) : std::vector<Member>();
    if (!epoch || !mayJoin(members, own)) {
      replaceFile(path_, emptyTimeline());
      continue;
    }
    epoch_ = *epoch;
    const bool isTaken = std::ranges::find(members, own.realId, &Member::idInFile) != members.end();
    if (hasEvents) process_ = own.idInFile = isTaken ? kAboveAllPids + members.size() : own.realId;
    reserveBlock(file);
    append(recordOf(own));
    // Only then is a rank on another machine sure to see the record.
    if (own.run.rank) ::msync(block_.get(), kBlockBytes, MS_SYNC);
  }
}

std::chrono::system_clock::time_point TimelineFile::epoch() const {
  return std::chrono::system_clock::time_point(std::chrono::nanoseconds(epoch_));
}

void TimelineFile::reserveBlock(const LockedFile& file) {
  const size_t start = endOfBlocks(file);
  try {
    file->writeAt(start, std::string(kBlockBytes, ' ').append(kClosing));
  } catch (const Error&) {
    if (::ftruncate(file->descriptor(), start + kClosing.size()) == 0) file->writeAt(start, kClosing);
    throw;
  }
  void* block = ::mmap(nullptr, kBlockBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor(), start);
  if (block == MAP_FAILED)
    throw Error(fmt::format("cannot map {}: {}", printable(path_.native()), std::strerror(errno)));
  block_.reset(static_cast<char*>(block), [](char* bytes) { ::munmap(bytes, kBlockBytes); });
  used_ = 0;
}

std::shared_ptr<char> TimelineFile::append(std::string_view event) {
  const std::string line = std::string(",\n").append(event);
  require(line.size() <= kBlockBytes, "an event is longer than a timeline's block");
  if (line.size() > kBlockBytes - used_) {
    // Opened each time, since programs close descriptors that they do not know.
    const LockedFile file(path_);
    if (epochOf(file) != epoch_) throw Error(fmt::format("{} was replaced", printable(path_.native())));
    reserveBlock(file);
  }
  char* place = block_.get() + std::exchange(used_, used_ + line.size());
  // A page fault in mid-copy would be a long time in which the process's death leaves half an event.
  *static_cast<volatile char*>(place + line.size() - 1) = ' ';
  std::ranges::copy(line, place);
  return {block_, place + (line.size() - event.size())};
}

}  // namespace wavetank::report
