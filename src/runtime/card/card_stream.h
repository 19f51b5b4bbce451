// A queue's CUDA stream.
#pragma once

#include <optional>

#include "runtime/backend.h"
#include "runtime/card/card_fault.h"
#include "runtime/card/flights.h"
#include "runtime/card/launcher.h"

namespace wavetank::runtime {

// Kernels, markers, and transfers that involve the card's memory go into the stream. Anything else waits for
// the stream to empty and runs on the host, so no callback ever runs inside the driver.
class CardStream final : public Executor, public Pipeline {
 public:
  CardStream(Card& card, Launcher& launcher, Suspects& suspects, Device& device);
  ~CardStream() override;
  CardStream(const CardStream&) = delete;
  CardStream& operator=(const CardStream&) = delete;

  void anticipate(const LaunchCommand& launch) override { launcher_.anticipate(launch, lane_.device); }
  check::Footprint execute(const Command& command, uint64_t number) override;
  Pipeline* pipeline() override;

  bool isQuick(const Command& command) override;
  void follow(Pipeline& other, uint64_t count) override;
  void start(const Command& command, uint64_t number) override;
  bool reached(uint64_t count) override;
  void wait(uint64_t count) override;

 private:
  Flight send(const Command& command, uint64_t number);
  void runOnHost(const Command& command, uint64_t number);
  void runTimed(const LaunchCommand& launch, const Command& command, uint64_t number);
  void sweep();

  Card& card_;
  Launcher& launcher_;
  Suspects& suspects_;
  std::optional<Bounds> bounds_;
  Launcher::Lane lane_;
  Flights flights_;
};

}  // namespace wavetank::runtime
