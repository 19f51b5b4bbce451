# Helpers for the test suites under tests/.

include("${CMAKE_CURRENT_LIST_DIR}/Hip.cmake")

set(WAVETANK_COMMAND "${WAVETANK_BIN_DIR}/wavetank")
set(WAVETANK_TEST_CACHE "${PROJECT_BINARY_DIR}/test-cache")

# For sources that cost less than their headers, such as GoogleTest's. Their private names must not clash.
function(wavetank_compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# A GoogleTest program that links wavetank's layers directly.
function(wavetank_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES")
  add_executable(${name} ${test_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_options(${name} PRIVATE -O0)
  wavetank_compile_as_one(${name})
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

# Adds the test <name>.nvidia, which is skipped without a card, and puts it in the pack for GPU machines.
# COMMAND finds the engine in WAVETANK_ENGINE. The files that it names are packed, and so are FILES. SHARDS
# splits it into <name>.<shard>.nvidia, by GoogleTest's variables, since the driver compiles on one core.
function(wavetank_card_test name)
  cmake_parse_arguments(PARSE_ARGV 1 card "" "SHARDS" "COMMAND;FILES")
  if(card_SHARDS)
    math(EXPR last "${card_SHARDS} - 1")
    foreach(shard RANGE ${last})
      wavetank_card_test(${name}.${shard} FILES ${card_FILES}
        COMMAND env GTEST_TOTAL_SHARDS=${card_SHARDS} GTEST_SHARD_INDEX=${shard} ${card_COMMAND})
    endforeach()
    return()
  endif()
  add_test(NAME ${name}.nvidia COMMAND "${PROJECT_SOURCE_DIR}/tests/gpu/with-card.sh" ${card_COMMAND})
  set_tests_properties(${name}.nvidia PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "WAVETANK_ENGINE=nvidia;WAVETANK_CACHE_DIR=${WAVETANK_TEST_CACHE}")
  list(JOIN card_COMMAND "\t" words)
  set_property(GLOBAL APPEND PROPERTY WAVETANK_CARD_TESTS "${name}\t${words}")
  set_property(GLOBAL APPEND PROPERTY WAVETANK_CARD_FILES ${card_COMMAND} ${card_FILES})
endfunction()

# The same for a program that must exit with 0 under `wavetank run`.
function(wavetank_card_run_test name program)
  wavetank_card_test(${name} COMMAND "${WAVETANK_COMMAND}" run -- "${program}" ${ARGN})
endfunction()
