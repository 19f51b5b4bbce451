// Shows on a terminal that long work is going on.
#pragma once

#include <memory>
#include <string>

namespace wavetank {

// Once it has lived for a second, "wavetank: <text> (12 s)" stands after the cursor, and is wiped at the end.
// Nothing is written unless standard error is a terminal with this process in the foreground. Of several at
// once, the oldest is shown.
class BusyLine {
 public:
  explicit BusyLine(std::string text);
  BusyLine(const BusyLine&) = delete;
  BusyLine& operator=(const BusyLine&) = delete;
  ~BusyLine();

  void update(std::string text);

 private:
  class Painter;
  std::unique_ptr<Painter> painter_;  // null without a terminal
};

}  // namespace wavetank
