// The ranks of a job that made a finding.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace wavetank::report {

struct Ranks {
  std::set<uint32_t> numbers{};  // empty outside a job
  std::set<std::string> hosts{};
  uint32_t inJob = 0;  // 0 if unknown

  static Ranks ofProcess();

  void add(const Ranks& others);
  // "on ranks 7, 15 and 23 of 64"
  std::string describe() const;
  // "hosts a and b"
  std::string describeHosts() const;
};

// Writes to standard error, taking turns with the job's other ranks on this host, so that their launcher
// passes the text on in one piece.
void printInTurn(const std::string& text);

}  // namespace wavetank::report
