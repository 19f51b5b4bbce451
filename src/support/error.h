// How wavetank fails: `Error` for bad input that a caller can handle, `fatal` when the run cannot go on.
#pragma once

#include <source_location>
#include <stdexcept>
#include <string_view>

namespace wavetank {

// The exit status when wavetank itself failed or was misused.
constexpr int kExitFailure = 125;

// Its message is shown to users, so it names the cause.
class [[gnu::visibility("default")]] Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Writes "wavetank: <message>\n" to standard error in one piece.
void printMessage(std::string_view message);

// Writes the text to standard error as it is, in one piece.
void printText(std::string_view text);

// Flushes the program's standard output, unless another thread is using it.
void flushOutput();

// Prints "wavetank: error: <message>", flushes the program's output and exits with `status`.
[[noreturn]] void fatal(std::string_view message, int status = kExitFailure);

[[noreturn]] void internalError(std::string_view what,
                                std::source_location where = std::source_location::current());

// For wavetank's own invariants, never for users' input.
inline void require(bool holds, std::string_view what,
                    std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    internalError(what, where);
}

}  // namespace wavetank
