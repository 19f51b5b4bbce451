find_package(nlohmann_json REQUIRED)

# Findings name lines, so each step of a random program is given a line of its own.
string(REPEAT "STEP\n" 300 steps)
file(CONFIGURE OUTPUT steps.inc CONTENT "${steps}")
add_executable(random_program random_program.cpp)
target_include_directories(random_program PRIVATE "${PROJECT_SOURCE_DIR}/tests" "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(random_program PRIVATE __HIP_PLATFORM_AMD__)
target_compile_options(random_program PRIVATE -O0 -g1)
target_link_libraries(random_program PRIVATE wavetank_hip5)

wavetank_hip_program(schedules SOURCE schedules.hip FLAGS -O2 -g)

wavetank_unit_test(ordering_test SOURCES byte_ticks_test.cpp order_test.cpp program_test.cpp
  USES wavetank_check wavetank_support nlohmann_json::nlohmann_json)
add_dependencies(ordering_test random_program hip-schedules)
