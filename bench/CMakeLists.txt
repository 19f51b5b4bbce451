include("${PROJECT_SOURCE_DIR}/cmake/Hip.cmake")
find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)

wavetank_hip_program(kernels-hip SOURCE host.hip FLAGS -O3 -fno-strict-aliasing "-I${CMAKE_CURRENT_SOURCE_DIR}")
add_executable(kernels-opencl host_opencl.cpp)
target_compile_options(kernels-opencl PRIVATE -fno-strict-aliasing)
target_include_directories(kernels-opencl PRIVATE .)
target_link_libraries(kernels-opencl PRIVATE OpenCL::OpenCL)

wavetank_hip_program(one-kernel SOURCE latency/one_kernel.hip FLAGS -O2)
wavetank_hip_program(empty-launch SOURCE latency/empty_launch.hip FLAGS -O2)
wavetank_hip_program(many-launches SOURCE latency/many_launches.hip FLAGS -O2)
add_executable(empty-program latency/empty_program.cpp)
add_executable(first-sparse-call latency/first_sparse_call.cpp)
target_compile_definitions(first-sparse-call PRIVATE __HIP_PLATFORM_AMD__)
target_include_directories(first-sparse-call PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(first-sparse-call PRIVATE ${ROCSPARSE_LIBRARY} ${AMD_HIP_LIBRARY})

add_executable(wavetank-bench driver/kernels.cpp driver/latency.cpp driver/main.cpp driver/process.cpp)
target_compile_definitions(wavetank-bench PRIVATE WAVETANK_COMMAND="${WAVETANK_BIN_DIR}/wavetank"
                           BENCH_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}" BENCH_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(wavetank-bench PRIVATE wavetank_support CLI11::CLI11)

# Only the results are judged, never the times.
add_test(NAME bench.results-agree-with-pocl COMMAND wavetank-bench --rounds 1 --repeats 1 --against pocl kernels)
