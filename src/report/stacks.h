// Gives a trace its names and source lines.
#pragma once

#include <filesystem>
#include <memory>

#include "report/finding.h"

namespace wavetank::report {

// For one thread at a time. Each file is opened when an address in it is first asked for.
class Symbolizer {
 public:
  explicit Symbolizer(const std::vector<std::filesystem::path>& sourceRoots);
  ~Symbolizer();

  // All but the role and the label.
  Location locate(const Trace& trace);

 private:
  class Module;
  Module& moduleOf(const Trace& trace, size_t index);
  std::vector<Frame> stackOf(const Trace& trace);
  int ownership(const Frame& frame) const;

  std::vector<std::string> roots_;
  std::map<const void*, std::unique_ptr<Module>> modules_;
};

bool isInInstalledLibrary(const Frame& frame);

}  // namespace wavetank::report
