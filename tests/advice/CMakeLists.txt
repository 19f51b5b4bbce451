wavetank_hip_program(advised SOURCE programs.hip FLAGS -O1 -g)
wavetank_hip_program(waits SOURCE "${PROJECT_SOURCE_DIR}/examples/floyd_warshall/waits.hip" FLAGS -O2 -g)

wavetank_unit_test(advice_test SOURCES advice_test.cpp USES wavetank_check wavetank_report wavetank_support)
target_compile_definitions(advice_test PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                           PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}" SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(advice_test hip-advised hip-waits)
