#include "check/order/work.h"

namespace wavetank::check {

std::string Work::describe() const {
  return (kind == WorkKind::Kernel ? "kernel " + kernel : origin.call) + " on " + stamp.track->queue.name;
}

}  // namespace wavetank::check
