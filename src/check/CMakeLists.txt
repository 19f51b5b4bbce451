find_library(ZYDIS_LIBRARY Zydis REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wavetank_layer(check SOURCES ${sources} USES wavetank_report wavetank_ir "${ZYDIS_LIBRARY}")

# Its loops over lanes are written to be vectorised.
set_source_files_properties(kernel/spread.cpp PROPERTIES COMPILE_OPTIONS "-O3;-mprefer-vector-width=512")
