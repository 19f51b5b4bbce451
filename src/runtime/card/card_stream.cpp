#include "runtime/card/card_stream.h"

#include <utility>

#include "report/sink.h"
#include "runtime/card/card_transfer.h"
#include "runtime/execute.h"
#include "runtime/kernel.h"
#include "runtime/ordering.h"
#include "runtime/runtime.h"
#include "runtime/stats.h"

namespace wavetank::runtime {
namespace {

using cuda::Driver;

// So that the flights of a program that never waits are let go of too.
constexpr uint64_t kCommandsBetweenSweeps = 1024;

bool needsHost(const Action& action) {
  if (const auto* copy = std::get_if<CopyCommand>(&action))
    return !isOnCard(copy->to) && !isOnCard(copy->from);
  if (const auto* fill = std::get_if<FillCommand>(&action)) return !isOnCard(fill->to);
  return !std::holds_alternative<LaunchCommand>(action) && !std::holds_alternative<MarkerCommand>(action) &&
         !std::holds_alternative<AllocateCommand>(action) && !std::holds_alternative<ReleaseCommand>(action);
}

// The host has something to do as soon as it is over.
bool isAwaited(const Command& command) {
  const auto* launch = std::get_if<LaunchCommand>(&command.action);
  return command.timing || (launch && launch->kernel->usesPrintfBuffer());
}

}  // namespace

CardStream::CardStream(Card& card, Launcher& launcher, Suspects& suspects, Device& device)
    : card_(card), launcher_(launcher), suspects_(suspects), lane_{device, card.makeStream()} {
  if (isChecked()) lane_.bounds = &bounds_.emplace();
  suspects_.add(flights_);
}

CardStream::~CardStream() {
  suspects_.remove(flights_);
  card_.attempt(&Driver::cuStreamDestroy, lane_.stream);
}

// Statistics time each kernel, so they take the slower way.
Pipeline* CardStream::pipeline() { return Runtime::get().stats() ? nullptr : this; }

check::Footprint CardStream::execute(const Command& command, uint64_t number) {
  const auto* launch = std::get_if<LaunchCommand>(&command.action);
  if (launch && Runtime::get().stats()) {
    runTimed(*launch, command, number);
  } else {
    start(command, number);
    wait(number);
  }
  if (bounds_) bounds_->finish();
  return {};
}

void CardStream::runTimed(const LaunchCommand& launch, const Command& command, uint64_t number) {
  report::countKernel();
  const Launched launched = launcher_.prepare(launch, number, command.trace, lane_);
  const CardEvent before = card_.record(lane_.stream, Card::Timing::Yes);
  launcher_.start(launch, *launched.variant, lane_);
  flights_.add({.number = number, .launched = launched});
  const CardEvent after = card_.record(lane_.stream, Card::Timing::Yes);
  wait(number);
  if (launched.printed) launched.printed->print();
  const std::chrono::duration<float, std::milli> time(card_.millisecondsBetween(before.get(), after.get()));
  Runtime::get().stats()->recordOnCard(launch.kernel->info().name,
                                       std::chrono::duration_cast<std::chrono::nanoseconds>(time));
}

bool CardStream::isQuick(const Command& command) {
  const auto* launch = std::get_if<LaunchCommand>(&command.action);
  if (launch && !Launcher::isLoaded(*launch, lane_.device)) return false;
  const auto* copy = std::get_if<CopyCommand>(&command.action);
  return !needsHost(command.action) && !isAwaited(command) &&
         (!copy || (copy->to.allocation && copy->from.allocation));
}

void CardStream::follow(Pipeline& other, uint64_t count) {
  auto& leader = static_cast<CardStream&>(other);
  if (leader.flights_.landed() >= count) return;
  CardEvent event = leader.flights_.eventAfter(count);
  if (!event) event = card_.record(leader.lane_.stream);
  card_.call(&Driver::cuStreamWaitEvent, lane_.stream, event.get(), 0);
}

void CardStream::start(const Command& command, uint64_t number) {
  if (needsHost(command.action)) return runOnHost(command, number);
  Flight flight = send(command, number);
  // Freed memory should go back to the card soon.
  const bool sweeps =
      number % kCommandsBetweenSweeps == 0 || std::holds_alternative<ReleaseCommand>(command.action);
  const bool isLandmark =
      sweeps || command.isLandmark || std::holds_alternative<MarkerCommand>(command.action);
  if (isLandmark && !flight.event) flight.event = card_.record(lane_.stream);
  const std::shared_ptr<const PrintfBuffer> printed = flight.launched.printed;
  flights_.add(std::move(flight));
  if (sweeps) sweep();
  if (isAwaited(command)) wait(number);
  if (printed) printed->print();
}

Flight CardStream::send(const Command& command, uint64_t number) {
  Flight flight{.number = number, .uses = command.uses};
  if (const auto* launch = std::get_if<LaunchCommand>(&command.action)) {
    report::countKernel();
    flight.launched = launcher_.prepare(*launch, number, command.trace, lane_);
    launcher_.start(*launch, *flight.launched.variant, lane_);
  } else if (const auto* copy = std::get_if<CopyCommand>(&command.action)) {
    report::countCopy();
    startCopy(card_, lane_.stream, *copy);
    flight.memory = {copy->to.allocation, copy->from.allocation};
  } else if (const auto* fill = std::get_if<FillCommand>(&command.action)) {
    startFill(card_, lane_.stream, *fill);
    flight.memory = {fill->to.allocation};
  } else if (const auto* release = std::get_if<ReleaseCommand>(&command.action)) {
    flight.memory = {release->allocation};
  } else if (const auto* marker = std::get_if<MarkerCommand>(&command.action); marker && marker->time) {
    marker->time->event = flight.event = card_.record(lane_.stream, Card::Timing::Yes);
  }
  return flight;
}

void CardStream::runOnHost(const Command& command, uint64_t number) {
  // Even with nothing in flight, the stream may have been told to follow another.
  card_.isOver(&Driver::cuStreamSynchronize, lane_.stream);
  flights_.land(number - 1);
  executeOnHost(command, lane_.device, number);
  flights_.add({.number = number});
  flights_.land(number);
}

void CardStream::sweep() {
  while (const std::optional<Flights::Landmark> first = flights_.firstLandmark()) {
    if (!card_.isOver(&Driver::cuEventQuery, first->event.get())) return;
    flights_.land(first->number);
  }
}

// A command without an event is known to be over only when a later one is.

bool CardStream::reached(uint64_t count) {
  if (flights_.landed() >= count) return true;
  const uint64_t started = flights_.started();
  const CardEvent event = flights_.eventAfter(count);
  if (event ? !card_.isOver(&Driver::cuEventQuery, event.get())
            : !card_.isOver(&Driver::cuStreamQuery, lane_.stream))
    return flights_.landed() >= count;
  flights_.land(event ? count : started);
  return true;
}

void CardStream::wait(uint64_t count) {
  const uint64_t started = flights_.started();
  const CardEvent event = flights_.eventAfter(count);
  if (flights_.landed() >= count) return;
  if (event) {
    card_.isOver(&Driver::cuEventSynchronize, event.get());
  } else {
    card_.isOver(&Driver::cuStreamSynchronize, lane_.stream);
  }
  flights_.land(event ? count : started);
}

}  // namespace wavetank::runtime
