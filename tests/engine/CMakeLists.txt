wavetank_unit_test(engine SOURCES compiling_test.cpp lane_patterns_test.cpp USES wavetank_plan)
target_compile_definitions(engine PRIVATE "COMPILER=\"$<TARGET_FILE:wavetank-compiler>\"")
add_dependencies(engine wavetank-compiler)
