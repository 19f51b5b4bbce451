// A translation as bytes, which only the same build of wavetank reads back.
#pragma once

#include <string>
#include <string_view>

#include "ptx/translate.h"

namespace wavetank::runtime {

std::string writeTranslation(ptx::Translation translation);
// Throws Error if the bytes end early.
ptx::Translation readTranslation(std::string_view bytes);

}  // namespace wavetank::runtime
