# The programs link to the system's loader, as a user's would.
find_package(OpenCL REQUIRED)

function(opencl_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
endfunction()

opencl_program(opencl_api_test memory_test.cpp program_test.cpp queue_test.cpp)
target_link_libraries(opencl_api_test PRIVATE GTest::gmock GTest::gtest_main)
wavetank_compile_as_one(opencl_api_test)
wavetank_run_test(opencl.api COMMAND $<TARGET_FILE:opencl_api_test> ENGINES interp)
# All but the refusals is correct use, which must give no finding however late it runs.
add_test(NAME opencl.api.checked COMMAND "${WAVETANK_COMMAND}" check --schedule late --fail-on warning --cache-dir
                                         "${WAVETANK_TEST_CACHE}" -- $<TARGET_FILE:opencl_api_test> --gtest_filter=-*Refuse*)
set_tests_properties(opencl.api.checked PROPERTIES TIMEOUT 300)

opencl_program(opencl_cases cases.cpp)
target_compile_options(opencl_cases PRIVATE -g)

# The system's loader under another name, which the redirector leaves alone as it would one that is linked in.
file(REAL_PATH "${OpenCL_LIBRARY}" loader)
file(COPY_FILE "${loader}" "${CMAKE_CURRENT_BINARY_DIR}/own-loader.so" ONLY_IF_DIFFERENT)

wavetank_unit_test(opencl_check_test SOURCES check_test.cpp USES wavetank_support)
target_compile_definitions(opencl_check_test PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}" CACHE="${WAVETANK_TEST_CACHE}"
                           PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}" SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(opencl_check_test opencl_cases)
