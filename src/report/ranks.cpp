#include "report/ranks.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "support/error.h"
#include "support/job.h"

namespace wavetank::report {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostListed = 8;

std::string sentenceOf(std::vector<std::string> items, size_t most) {
  if (items.size() > most) {
    items[most - 1] = fmt::format("{} more", items.size() - most + 1);
    items.resize(most);
  }
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} and {}", fmt::join(std::span(items).first(items.size() - 1), ", "), items.back());
}

// A long list has its runs joined, as in "0-15".
std::vector<std::string> itemsOf(const std::set<uint32_t>& numbers) {
  std::vector<std::string> items;
  for (auto next = numbers.begin(); next != numbers.end();) {
    const uint32_t first = *next++;
    uint32_t last = first;
    while (numbers.size() > kMostListed && next != numbers.end() && *next == last + 1) last = *next++;
    items.push_back(last == first ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return items;
}

// No text waits long for a rank or a launcher that is stopped.
void waitWhile(std::chrono::milliseconds limit, const std::function<bool()>& isBusy) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (isBusy() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

bool hasUnreadOutput() {
  struct stat status{};
  int unread = 0;
  return ::fstat(STDERR_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) &&
         ::ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0;
}

}  // namespace

Ranks Ranks::ofProcess() {
  const std::optional<uint32_t> rank = rankOfProcess();
  return rank ? Ranks{{*rank}, {hostName()}, ranksInJob()} : Ranks{};
}

void Ranks::add(const Ranks& others) {
  numbers.insert(others.numbers.begin(), others.numbers.end());
  hosts.insert(others.hosts.begin(), others.hosts.end());
  inJob = std::max(inJob, others.inJob);
}

std::string Ranks::describe() const {
  return fmt::format("on rank{} {}{}", numbers.size() == 1 ? "" : "s", sentenceOf(itemsOf(numbers), SIZE_MAX),
                     inJob != 0 ? fmt::format(" of {}", inJob) : "");
}

std::string Ranks::describeHosts() const {
  return fmt::format("host{} {}", hosts.size() == 1 ? "" : "s",
                     sentenceOf({hosts.begin(), hosts.end()}, kMostListed));
}

// The lock is a name for a socket, which leaves no file behind and ends with its holder. A launcher reads
// each rank's pipe in pieces, so the turn lasts until the pipe is empty.
void printInTurn(const std::string& text) {
  if (!rankOfProcess()) return printText(text);
  const int lock = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_un name{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format_to_n(name.sun_path + 1, sizeof name.sun_path - 1, "wavetank-output-{}-{}", ::geteuid(),
                   jobName());
  waitWhile(5s, [&] {
    return ::bind(lock, reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0 && errno == EADDRINUSE;
  });
  printText(text);
  // Whoever collects a process's output only at its end would hold up every finding.
  static std::atomic<bool> isRead = true;
  if (isRead) waitWhile(1s, hasUnreadOutput);
  isRead = !hasUnreadOutput();
  ::close(lock);
}

}  // namespace wavetank::report
