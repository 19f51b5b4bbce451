# These link to AMD's own libraries, as a user's program would, and `wavetank run` takes over HIP.

function(library_test name library)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(${name} PRIVATE -O1)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE ${library} ${AMD_HIP_LIBRARY} GTest::gtest_main)
  wavetank_run_test(libraries.${name} COMMAND $<TARGET_FILE:${name}> ENGINES interp cpu auto)
endfunction()

library_test(rocrand_test ${ROCRAND_LIBRARY} random_test.cpp)
library_test(rocsparse_conversions_test ${ROCSPARSE_LIBRARY} sparse_conversions_test.cpp)
library_test(rocsparse_products_test ${ROCSPARSE_LIBRARY} sparse_products_test.cpp)

wavetank_hip_program(rocprim_test SOURCE primitives_test.hip FLAGS -O2 LIBRARIES -lgtest_main -lgtest)
wavetank_run_test(libraries.rocprim_test COMMAND "${CMAKE_CURRENT_BINARY_DIR}/rocprim_test" ENGINES interp cpu auto)
