# Helpers for the test suites under tests/.

include("${CMAKE_CURRENT_LIST_DIR}/Hip.cmake")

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
