// A list of byte strings as one, such that different lists never give the same bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavetank::clc {

std::string packFields(const std::vector<std::string>& fields);

// Empty if the bytes are not such a list.
std::vector<std::string> unpackFields(std::string_view bytes);

}  // namespace wavetank::clc
