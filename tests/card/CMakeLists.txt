# The host's side of the nvidia engine, with a mock in place of the driver.

add_library(mock_cuda SHARED mock/device.cpp mock/kernels.cpp mock/memory.cpp)
target_include_directories(mock_cuda PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
target_compile_options(mock_cuda PRIVATE -O0)
set_target_properties(mock_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mock")

find_file(CUDA_HEADER cuda.h PATHS /usr/local/cuda/include)
wavetank_unit_test(card_abi_test SOURCES abi_test.cpp USES wavetank_support)
if(CUDA_HEADER)
  target_compile_definitions(card_abi_test PRIVATE CUDA_HEADER="${CUDA_HEADER}")
endif()

wavetank_hip_program(card-scenarios SOURCE scenarios.hip FLAGS -O2 -g -pthread)
wavetank_unit_test(card_process_test SOURCES process_test.cpp USES wavetank_support)
target_compile_definitions(card_process_test PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}" SCENARIOS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/scenarios.hip")
add_dependencies(card_process_test mock_cuda hip-card-scenarios hsa_api_test)

# The API's own tests of transfers, which launch no kernel.
add_test(NAME card.transfers COMMAND "${WAVETANK_COMMAND}" run --engine nvidia --
                                     $<TARGET_FILE:hip_api_test> --gtest_filter=Copy.*:Fill.*)
set_tests_properties(card.transfers PROPERTIES TIMEOUT 300 ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/mock")
