find_library(ZYDIS_LIBRARY Zydis REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wavetank_layer(check SOURCES ${sources} USES wavetank_report wavetank_ir "${ZYDIS_LIBRARY}")
