#pragma once

#include "report/files.h"
#include "support/helpers.h"

namespace wavetank::report {

inline Report sampleReport() { return readReport(FIXTURES "/version-1.json"); }
inline Finding sampleError() { return sampleReport().findings.at(0); }
inline Finding sampleLeak() { return sampleReport().findings.at(1); }

}  // namespace wavetank::report
