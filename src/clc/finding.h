// The `compiler-crash` finding. It is inline so that this layer need not link to the process's one sink.
#pragma once

#include "clc/isolation/incident.h"
#include "report/sink.h"

namespace wavetank::clc {

// For the API call that is running.
inline void reportIncident(const Incident& incident) {
  report::Details details{
      .message = incident.message, .facts = {{"compiler", incident.compiler}}, .bundle = incident.bundle};
  if (!incident.cause.empty()) details.facts.emplace_back("cause", incident.cause);
  if (!incident.bundle.empty())
    details.hint = "`wavetank reduce BUNDLE` shrinks the source and looks for ways round";
  report::emit(report::Kind::CompilerCrash, {{"call", report::hostTrace()}}, [&] { return details; });
}

}  // namespace wavetank::clc
