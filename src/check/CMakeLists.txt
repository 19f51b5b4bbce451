file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
wavetank_layer(check SOURCES ${sources} USES wavetank_report wavetank_ir)
