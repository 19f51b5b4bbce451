#include "support/debugger.h"

#include <fstream>
#include <string>

namespace wavetank {

bool underDebugger() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") continue;
  if (!(status >> word) || word == "0") return false;
  std::string tracer;
  std::ifstream("/proc/" + word + "/comm") >> tracer;
  return !tracer.ends_with("trace");
}

}  // namespace wavetank
