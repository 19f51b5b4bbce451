#include "report/sink.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "report/policy.h"
#include "report/session.h"
#include "report/stacks.h"
#include "report/views.h"
#include "support/debugger.h"
#include "support/error.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

// While the journals weigh less, each finding goes into the reports before it is printed, in case the command
// is killed. After that the command's own updates must do.
constexpr uint64_t kLightJournals = uint64_t{256} << 10;
constexpr size_t kMaxRemembered = size_t{1} << 16;
constexpr size_t kMaxNotes = 1000;

void addTo(uint64_t& counter, uint64_t count) {
  std::atomic_ref(counter).fetch_add(count, std::memory_order_relaxed);
}

void fillIn(Finding& finding, const std::vector<Place>& places, const Details& details) {
  finding.message = validUtf8(details.message);
  finding.kernel = validUtf8(details.kernel);
  finding.workItem = details.workItem;
  finding.bundle = validUtf8(details.bundle);
  finding.hint = validUtf8(details.hint);
  for (const auto& [heading, text] : details.facts) finding.facts.emplace_back(heading, validUtf8(text));
  auto location = finding.locations.begin();
  for (size_t i = 0; i < std::min(places.size(), details.labels.size()); ++i) {
    if (places[i].trace) (location++)->label = validUtf8(details.labels[i]);
  }
}

class Sink {
 public:
  explicit Sink(Options options)
      : options_(std::move(options)),
        wanted_(wantedKinds(options_)),
        session_(Session::find(options_)),
        symbolizer_(options_.sourceRoots) {
    if (session_)
      totals_ = &journal_.emplace(session_->folder(), rankOfProcess().value_or(0)).header().totals;
  }

  bool wants(Kind kind) const { return wanted_[static_cast<size_t>(kind)]; }
  bool failed() const { return failed_; }
  bool isSupervised() const { return session_.has_value(); }
  const Options& options() const { return options_; }
  Totals& totals() { return *totals_; }

  // `key` is equal for repeats. If it is empty, each is looked at afresh.
  void emit(Kind kind, const std::string& key, const std::vector<Place>& places,
            const std::function<Details()>& describe, uint64_t count) {
    std::unique_lock lock(mutex_);
    if (const auto known = counterByTraces_.find(key); known != counterByTraces_.end()) {
      addTo(*known->second, count);
      return;
    }
    Finding finding = locate(kind, places, count);
    // Suppressions look at whole stacks, so they may spare only some of the findings that fold together.
    if (!filters().suppressions.empty() || !counterByLines_.contains(foldKey(finding))) {
      lock.unlock();  // the caller's code may take locks of its own
      fillIn(finding, places, describe());
      lock.lock();
    }
    uint64_t* counter = record(finding);
    if (counterByTraces_.size() >= kMaxRemembered) counterByTraces_.clear();
    if (!key.empty()) counterByTraces_.emplace(key, counter);
  }

  CallLine lineOf(TraceRef trace) {
    const std::lock_guard lock(mutex_);
    const Finding finding = locate(Kind::NeedlessSync, {{"call", trace}}, 1);
    return {lineKey(finding), !trace || isInInstalledLibrary(finding.locations.front().stack.front())};
  }

  void keep(const std::vector<std::string>& keys) {
    const std::lock_guard lock(mutex_);
    if (journal_ && !keys.empty()) journal_->appendKeptWaits(keys);
  }

  void note(const std::string& text) {
    const std::lock_guard lock(mutex_);
    if (notes_.size() >= kMaxNotes || !notes_.insert(text).second) return;
    if (journal_) journal_->appendNote(text);
    printInTurn(noteText(text, TextStyle::forDescriptor(STDERR_FILENO)));
  }

  [[noreturn]] void stop() const {
    flushOutput();
    if (options_.halt && underDebugger()) std::raise(SIGTRAP);
    // Exit handlers would wait for work that may never end.
    std::_Exit(options_.errorExitCode);
  }

 private:
  Filters& filters() {
    if (filters_) return *filters_;
    try {
      // A process may outlive the command.
      const std::optional<Session> session = Session::find(options_);
      return filters_.emplace(session ? session->filters() : Filters::read(options_));
    } catch (const Error& error) {
      fatal(error.what());
    }
  }

  Finding locate(Kind kind, const std::vector<Place>& places, uint64_t count) {
    Finding finding{std::string(infoOf(kind).name), infoOf(kind).severity, count};
    finding.ranks = Ranks::ofProcess();
    for (const Place& place : places) {
      if (place.trace) finding.locations.emplace_back(symbolizer_.locate(*place.trace)).role = place.role;
    }
    return finding;
  }

  // Returns the counter that repeats add to.
  uint64_t* record(const Finding& finding) {
    const std::string key = foldKey(finding);
    if (filters().suppressions.match(finding)) {
      if (suppressed_.insert(key).second) addTo(totals_->suppressed, 1);
      return &uncounted_;
    }
    const auto [entry, isNew] = counterByLines_.emplace(key, &uncounted_);
    if (!isNew) {
      addTo(*entry->second, finding.count);
    } else if (filters().baseline.claim(finding)) {
      addTo(totals_->inBaseline, 1);
    } else {
      if (uint64_t* counter = journal_ ? journal_->append(finding) : nullptr) entry->second = counter;
      announce(finding);
    }
    return entry->second;
  }

  void announce(const Finding& finding) {
    const bool fails = failsRun(finding.severity, options_);
    if (fails) failed_ = true;
    try {
      isLight_ = isLight_ && session_ && session_->weight() < kLightJournals;
      if (isLight_) session_->writeReports();
    } catch (const std::exception&) {
      isLight_ = false;  // the command will try again, and say what is wrong
    }
    printInTurn(toText(finding, TextStyle::forDescriptor(STDERR_FILENO)));
    if (fails && options_.halt) stop();
  }

  const Options options_;
  const KindSet wanted_;
  const std::optional<Session> session_;
  std::atomic<bool> failed_ = false;
  Totals ownTotals_;
  Totals* totals_ = &ownTotals_;

  std::mutex mutex_;
  std::optional<Journal> journal_;
  std::optional<Filters> filters_;
  Symbolizer symbolizer_;
  std::unordered_map<std::string, uint64_t*> counterByTraces_;
  std::unordered_map<std::string, uint64_t*> counterByLines_;
  std::unordered_set<std::string> suppressed_;
  std::unordered_set<std::string> notes_;
  uint64_t uncounted_ = 0;
  bool isLight_ = true;
};

// Never destroyed, since findings come from static destructors too. A forked child makes its own.
std::atomic<Sink*> current = nullptr;
std::mutex making;

Sink& makeSink() {
  [[maybe_unused]] static const int kForkHandlers =
      pthread_atfork([] { making.lock(); }, [] { making.unlock(); },
                     [] {
                       current = nullptr;
                       making.unlock();
                     });
  const std::lock_guard lock(making);
  try {
    if (!current) current = new Sink(Options::fromEnvironment());
  } catch (const Error& error) {
    fatal(error.what());
  }
  return *current;
}

Sink& sink() {
  Sink* made = current.load(std::memory_order_acquire);
  return made ? *made : makeSink();
}

std::string keyOf(Kind kind, const std::vector<Place>& places) {
  std::string key;
  for (const Place& place : places) {
    if (place.trace) key.append(reinterpret_cast<const char*>(&place.trace->id), sizeof place.trace->id);
  }
  return key.empty() ? key : key + static_cast<char>(kind);
}

}  // namespace

bool wants(Kind kind) { return sink().wants(kind); }

void emit(Kind kind, const std::vector<Place>& places, const std::function<Details()>& describe,
          uint64_t count) {
  if (!wants(kind)) return;
  const int programsError = errno;
  if (foldsByMessage(kind)) {
    Details details = describe();
    const std::string key = keyOf(kind, places) + details.message;
    sink().emit(kind, key, places, [&] { return std::move(details); }, count);
  } else {
    sink().emit(kind, keyOf(kind, places), places, describe, count);
  }
  errno = programsError;
}

void emitUnsupported(const std::vector<Place>& places, const Details& details) {
  emit(Kind::Unsupported, places, [&] { return details; });
}

CallLine lineOfCall(TraceRef trace) { return sink().lineOf(trace); }

void keepWaits(const std::vector<std::string>& keys) { sink().keep(keys); }

void noteReducedCoverage(std::string_view what) { sink().note(validUtf8(what)); }

void endRun() {
  if (!sink().failed()) printMessage("error: the program cannot go on after a finding that was not shown");
  sink().stop();
}

void countKernel() { addTo(sink().totals().kernels, 1); }

void countCopy() { addTo(sink().totals().copies, 1); }

void startProcess() { sink(); }

std::optional<int> failureStatus() {
  const Sink* made = current;
  return made && made->failed() ? std::optional(made->options().errorExitCode) : std::nullopt;
}

bool isSupervised() { return sink().isSupervised(); }

}  // namespace wavetank::report
