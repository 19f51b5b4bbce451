// What the JSON and SARIF views share.
#pragma once

#include <nlohmann/json.hpp>

#include "report/finding.h"

namespace wavetank::report {

using Json = nlohmann::ordered_json;

Json jsonOf(const Report& report);
std::string dump(const Json& json);

}  // namespace wavetank::report
