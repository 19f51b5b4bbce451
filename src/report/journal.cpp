#include "report/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>

#include "report/views.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

// A report of one finding or one note follows, padded to keep the next record aligned.
struct Record {
  uint64_t count;
  uint64_t shownOn;
  uint64_t size;
};

template <typename Plain>
std::string bytesOf(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Plain>
bool take(std::string_view& bytes, Plain& value) {
  if (bytes.size() < sizeof value) return false;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

}  // namespace

uint64_t identityOf(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 ? status.st_dev << 40 ^ status.st_ino : 0;
}

// The names sort by time, and differ even when a process id is used again.
Journal::Journal(const std::filesystem::path& folder, uint32_t rank)
    : path_(folder / fmt::format("{}{:020}-{}", kPrefix,
                                 std::chrono::steady_clock::now().time_since_epoch().count(), ::getpid())) {
  const OpenFile file(path_, O_RDWR | O_CREAT | O_EXCL);
  try {
    file.writeAt(0, bytesOf(Header{.process = static_cast<uint64_t>(::getpid()), .rank = rank}));
  } catch (const Error&) {
    std::rename(path_.c_str(), (folder / kNoRoomFile).c_str());
    throw;
  }
  void* mapping = ::mmap(nullptr, kCapacity, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
  if (mapping == MAP_FAILED)
    throw Error(fmt::format("cannot map {}: {}", path_.string(), std::strerror(errno)));
  mapping_ = static_cast<std::byte*>(mapping);
}

uint64_t* Journal::appendRecord(const Report& part, uint64_t count) {
  std::string text = toJson(part);
  text.append(-text.size() % alignof(Record), ' ');
  text.insert(0, bytesOf(Record{count, identityOf(STDERR_FILENO), text.size()}));
  if (text.size() > kCapacity - size_) return nullptr;
  try {
    // Opened each time, since programs close descriptors that they do not know.
    OpenFile(path_, O_WRONLY).writeAt(size_, text);
  } catch (const Error&) {
    size_ = kCapacity;  // nothing may follow part of a record
    return nullptr;
  }
  return &reinterpret_cast<Record*>(mapping_ + std::exchange(size_, size_ + text.size()))->count;
}

uint64_t* Journal::append(const Finding& finding) {
  uint64_t* counter = appendRecord({.findings = {finding}}, finding.count);
  if (!counter) ++(finding.severity == Severity::Error ? header().lostErrors : header().lostOthers);
  return counter;
}

void Journal::appendNote(const std::string& note) { appendRecord({.notes = {note}}, 0); }

void Journal::appendKeptWaits(const std::vector<std::string>& keys) { appendRecord({.keptWaits = keys}, 0); }

std::optional<JournalContents> readJournal(const std::filesystem::path& path) {
  const std::string file = readFile(path, Journal::kCapacity);
  std::string_view rest = file;
  JournalContents contents;
  if (!take(rest, contents.header)) return std::nullopt;
  Report& report = contents.report;
  report.totals = contents.header.totals;
  for (Record record{}; take(rest, record) && record.size <= rest.size(); rest.remove_prefix(record.size)) {
    Report part = parseReport(rest.substr(0, record.size));
    for (Finding& finding : part.findings) {
      finding.count = record.count;
      report.findings.push_back(std::move(finding));
      contents.shownOn.push_back(record.shownOn);
    }
    report.notes.insert(report.notes.end(), part.notes.begin(), part.notes.end());
    report.keptWaits.insert(report.keptWaits.end(), part.keptWaits.begin(), part.keptWaits.end());
  }
  if (const uint64_t lost = contents.header.lostErrors + contents.header.lostOthers; lost > 0) {
    report.notes.push_back(
        fmt::format("the report lacks {}, for which there was no room", counted(lost, "finding")));
  }
  return contents;
}

}  // namespace wavetank::report
