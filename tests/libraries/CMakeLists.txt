# These link to AMD's own libraries, as a user's program would, and `wavetank run` takes over HIP.

set(check "${WAVETANK_COMMAND}" check --fail-on warning --suppress "${CMAKE_CURRENT_SOURCE_DIR}/defects.supp")

# Each runs on every engine, and once under the checker, where even a warning fails it.
function(add_library_tests name program)
  wavetank_run_test(libraries.${name} COMMAND "${program}" ENGINES interp cpu auto)
  add_test(NAME libraries.${name}.check COMMAND ${check} --cache-dir "${WAVETANK_TEST_CACHE}" -- "${program}")
  set_tests_properties(libraries.${name}.check PROPERTIES TIMEOUT 600)
endfunction()

function(library_test name library)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(${name} PRIVATE -O0)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE ${library} ${AMD_HIP_LIBRARY} GTest::gtest_main)
  add_library_tests(${name} $<TARGET_FILE:${name}>)
endfunction()

library_test(rocrand_test ${ROCRAND_LIBRARY} random_test.cpp)
library_test(rocsparse_conversions_test ${ROCSPARSE_LIBRARY} sparse_conversions_test.cpp)
library_test(rocsparse_products_test ${ROCSPARSE_LIBRARY} sparse_products_test.cpp)

wavetank_hip_program(rocprim_test SOURCE primitives_test.hip FLAGS -O2 LIBRARIES -lgtest_main -lgtest)
add_library_tests(rocprim_test "${CMAKE_CURRENT_BINARY_DIR}/rocprim_test")

# rocSPARSE is too large to carry to a GPU machine.
function(add_card_tests name program)
  wavetank_card_run_test(libraries.${name} "${program}" SHARDS 3)
  wavetank_card_test(libraries.${name}.check COMMAND ${check} -- "${program}" SHARDS 3)
endfunction()

add_card_tests(rocrand_test $<TARGET_FILE:rocrand_test>)
add_card_tests(rocprim_test "${CMAKE_CURRENT_BINARY_DIR}/rocprim_test")
