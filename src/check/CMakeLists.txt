find_library(ZYDIS_LIBRARY Zydis REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wavetank_layer(check SOURCES ${sources} USES wavetank_report wavetank_ir "${ZYDIS_LIBRARY}")

# Its loops over lanes are written to be vectorised.
set_source_files_properties(kernel/spread.cpp PROPERTIES COMPILE_OPTIONS -O3)
# These read small structures straight after writing their fields, and a wider read would stall.
set_source_files_properties(kernel/byte_set.cpp kernel/monitor.cpp kernel/contents.cpp waves/race_detector.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-tree-slp-vectorize")
