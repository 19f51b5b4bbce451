// What the JSON, SARIF and HTML views share.
#pragma once

#include <nlohmann/json.hpp>

#include "report/finding.h"

namespace wavetank::report {

using Json = nlohmann::ordered_json;

Json jsonOf(const Report& report);
std::string dump(const Json& json);

// The report within a page. Throws Error if there is none.
std::string_view jsonInHtml(std::string_view page);

}  // namespace wavetank::report
