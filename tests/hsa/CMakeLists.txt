# The programs link to AMD's library, as a user's would.
find_library(AMD_HSA_LIBRARY hsa-runtime64 REQUIRED)
find_program(OPENCL_CLANG clang-15 REQUIRED)
find_path(DEVICE_LIBRARIES ockl.bc PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode" REQUIRED)

function(hsa_code_object name source)
  add_custom_command(OUTPUT ${name}.co DEPENDS "${source}" VERBATIM
    COMMAND "${OPENCL_CLANG}" "-B${HIPCC_TOOLS}" -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -g
            "--rocm-device-lib-path=${DEVICE_LIBRARIES}" "${source}" -o ${name}.co)
  add_custom_target(hsa-${name} ALL DEPENDS ${name}.co)
endfunction()

function(hsa_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -O0 -g1)
  target_compile_definitions(${name} PRIVATE KERNELS="${CMAKE_CURRENT_BINARY_DIR}/kernels.co")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE "${AMD_HSA_LIBRARY}")
  add_dependencies(${name} hsa-kernels hsa-relax)
endfunction()

set(example "${PROJECT_SOURCE_DIR}/examples/floyd_warshall")
hsa_code_object(kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl")
hsa_code_object(relax "${example}/relax.cl")
hsa_program(packets "${example}/packets.cpp")
hsa_program(hsa_cases cases.cpp)

hsa_program(hsa_api_test calls_test.cpp queue_test.cpp)
target_link_libraries(hsa_api_test PRIVATE GTest::gmock GTest::gtest_main)
wavetank_compile_as_one(hsa_api_test)
wavetank_run_test(hsa.api COMMAND $<TARGET_FILE:hsa_api_test> ENGINES interp)
foreach(schedule eager late random)
  add_test(NAME hsa.api.checked.${schedule}
           COMMAND "${WAVETANK_COMMAND}" check --schedule ${schedule} --fail-on warning --engine interp --
                   $<TARGET_FILE:hsa_api_test> --gtest_filter=-*Refuse*)
  set_tests_properties(hsa.api.checked.${schedule} PROPERTIES TIMEOUT 300)
endforeach()

wavetank_unit_test(hsa_check_test SOURCES check_test.cpp USES wavetank_report wavetank_support)
target_compile_definitions(hsa_check_test PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}" AMD_HSA_LIBRARY="${AMD_HSA_LIBRARY}"
                           PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}" SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(hsa_check_test hsa_cases packets)
