# Helpers for the test suites under tests/.

find_program(HIPCC hipcc REQUIRED)
# hipcc's own choice of linker may be too old for -fgpu-rdc and code object v5.
find_program(HIPCC_LLD ld.lld PATHS /usr/lib/llvm-15/bin NO_DEFAULT_PATH REQUIRED)
cmake_path(GET HIPCC_LLD PARENT_PATH HIPCC_TOOLS)

set(WAVETANK_COMMAND "${WAVETANK_BIN_DIR}/wavetank")
set(WAVETANK_TEST_CACHE "${PROJECT_BINARY_DIR}/test-cache")

# A GoogleTest program that links wavetank's layers directly.
function(wavetank_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES")
  add_executable(${name} ${test_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE ${test_USES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} TEST_PREFIX "${name}." DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

# Builds SOURCE with hipcc into ${CMAKE_CURRENT_BINARY_DIR}/<name>, for GPUS (default gfx90a).
function(wavetank_hip_program name)
  cmake_parse_arguments(PARSE_ARGV 1 hip "" "SOURCE" "GPUS;FLAGS;LIBRARIES;DEPENDS")
  if(NOT hip_GPUS)
    set(hip_GPUS gfx90a)
  endif()
  list(TRANSFORM hip_GPUS PREPEND --offload-arch=)
  cmake_path(ABSOLUTE_PATH hip_SOURCE)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${HIPCC}" "-B${HIPCC_TOOLS}" ${hip_GPUS} -std=c++17 "-I${PROJECT_SOURCE_DIR}/tests" ${hip_FLAGS}
            -MD -MF "${output}.d" -MT "${output}" "${hip_SOURCE}" -o "${output}" ${hip_LIBRARIES}
    DEPENDS "${hip_SOURCE}" ${hip_DEPENDS}
    DEPFILE "${output}.d"
    COMMENT "Building HIP program ${name}"
    VERBATIM)
  add_custom_target(hip-${name} ALL DEPENDS "${output}")
endfunction()

# Adds the test <name>.<engine>, which passes if COMMAND exits with 0 under `wavetank run`, for each of
# ENGINES (default: interp and cpu).
function(wavetank_run_test name)
  cmake_parse_arguments(PARSE_ARGV 1 run "" "" "COMMAND;ENGINES;OPTIONS;PROPERTIES")
  if(NOT run_ENGINES)
    set(run_ENGINES interp cpu)
  endif()
  foreach(engine IN LISTS run_ENGINES)
    add_test(NAME ${name}.${engine} COMMAND "${WAVETANK_COMMAND}" run --engine ${engine}
                                            --cache-dir "${WAVETANK_TEST_CACHE}" ${run_OPTIONS} -- ${run_COMMAND})
    set_tests_properties(${name}.${engine} PROPERTIES TIMEOUT 600 ${run_PROPERTIES})
  endforeach()
endfunction()
