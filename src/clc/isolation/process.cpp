#include "clc/isolation/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <csignal>

#include "support/error.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

constexpr int kTickMilliseconds = 200;

// What would load wavetank into the compiler, or change a build behind the cache's back.
constexpr auto kWithheld =
    std::to_array<std::string_view>({"LD_PRELOAD", "LD_AUDIT", "CPATH", "C_INCLUDE_PATH",
                                     "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS", "TMPDIR"});

// Found at load time, since a library's path may be relative to a folder that the program then leaves.
const fs::path& guardPath = *[] {
  Dl_info ignored{};
  link_map* image = nullptr;
  dladdr1(&kWithheld, &ignored, reinterpret_cast<void**>(&image), RTLD_DL_LINKMAP);
  const bool inLibrary = image != nullptr && *image->l_name != 0;
  std::error_code error;
  const fs::path folder = fs::canonical(inLibrary ? image->l_name : "/proc/self/exe", error).parent_path();
  return new fs::path((inLibrary ? folder : folder.parent_path() / "lib/wavetank") / "wavetank-guard");
}();

std::vector<std::string> environmentFor(const fs::path& folder) {
  // Naming the frames of a stack dump from debug information can take longer than the build.
  std::vector<std::string> variables = {"TMPDIR=" + folder.string(), "LLVM_DISABLE_SYMBOLIZATION=1"};
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (std::ranges::find(kWithheld, variable.substr(0, variable.find('='))) == kWithheld.end())
      variables.emplace_back(variable);
  }
  return variables;
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

[[noreturn]] void failToStart(std::string_view program, int error) {
  throw Error(fmt::format("cannot start {}: {}", printable(program), std::generic_category().message(error)));
}

class GuardProcess {
 public:
  GuardProcess(std::vector<std::string> arguments, std::vector<std::string> environment) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      failToStart(arguments[0], errno);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // Its own process group keeps Ctrl-C for the program, and it inherits no blocked or ignored signal.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawn(&child_, arguments[0].c_str(), &files, &attributes,
                                  pointersTo(arguments).data(), pointersTo(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    socket_ = ends[0];
    if (error == 0) return;
    close(socket_);
    failToStart(arguments[0], error);
  }
  GuardProcess(const GuardProcess&) = delete;
  GuardProcess& operator=(const GuardProcess&) = delete;

  ~GuardProcess() {
    // Closing is not enough if another thread has forked meanwhile.
    shutdown(socket_, SHUT_RDWR);
    close(socket_);
    TEMP_FAILURE_RETRY(waitpid(child_, nullptr, 0));
  }

  void waitWhile(const std::function<bool()>& keepGoing) const {
    for (pollfd answer{socket_, POLLIN, 0}; poll(&answer, 1, kTickMilliseconds) <= 0;) {
      if (keepGoing()) continue;
      shutdown(socket_, SHUT_WR);
      return;
    }
  }

  bool receive(void* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t got = TEMP_FAILURE_RETRY(read(socket_, static_cast<char*>(bytes) + done, size - done));
      if (got <= 0) return false;
      done += got;
    }
    return true;
  }

 private:
  pid_t child_ = -1;
  int socket_ = -1;
};

}  // namespace

Outcome runIsolated(const std::vector<std::string>& command, const fs::path& folder, const Limits& limits,
                    const std::function<bool()>& keepGoing) {
  std::vector<std::string> arguments = {guardPath, std::to_string(limits.seconds),
                                        std::to_string(limits.memory), folder};
  arguments.insert(arguments.end(), command.begin(), command.end());
  const GuardProcess guard(std::move(arguments), environmentFor(folder));
  if (keepGoing) guard.waitWhile(keepGoing);
  Verdict verdict{};
  // The guard can only have been killed, as when the machine runs out of memory.
  if (!guard.receive(&verdict, sizeof verdict)) return {Ending::Signalled, SIGKILL};
  if (verdict.ending == Ending::NotStarted) failToStart(command.front(), verdict.code);
  Outcome outcome{verdict.ending, verdict.code, std::string(verdict.outputSize, '\0')};
  if (!guard.receive(outcome.output.data(), outcome.output.size())) return {Ending::Signalled, SIGKILL};
  return outcome;
}

std::string shellWord(std::string_view text) {
  const auto isPlain = [](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) ||
           std::string_view("-_./=+,:").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace wavetank::clc
