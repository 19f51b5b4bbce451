// Runs a program and measures it.
#pragma once

#include <string>
#include <vector>

namespace wavetank::bench {

// The path of a file in the benchmark's own folder.
std::string built(const std::string& name);
std::string wavetankPath();

struct Command {
  std::vector<std::string> arguments;    // the first is a path
  std::vector<std::string> environment;  // NAME=VALUE, over this process's own
};

struct Measurement {
  std::string output;
  double seconds = 0;
  double peakBytes = 0;  // resident
};

// Throws Error unless the program exits with 0.
Measurement measure(Command command);

}  // namespace wavetank::bench
