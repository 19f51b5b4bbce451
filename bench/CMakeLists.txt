include("${PROJECT_SOURCE_DIR}/cmake/Hip.cmake")
find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)

set(flags -O3 -fno-strict-aliasing "-I${CMAKE_CURRENT_SOURCE_DIR}")
wavetank_hip_program(kernels-hip SOURCE host.hip FLAGS ${flags})
# Both by one compiler, which hipcc's is too old to be.
wavetank_hip_program(kernels-mi300-hip SOURCE host.hip GPUS gfx90a gfx942 FLAGS ${flags})
wavetank_hip_program(kernels-large-hip SOURCE host.hip FLAGS ${flags} -DLARGE)
wavetank_hip_program(shapes-hip SOURCE host.hip FLAGS "-I${CMAKE_CURRENT_SOURCE_DIR}/shapes" ${flags})
function(opencl_host name folder)
  add_executable(${name} host_opencl.cpp)
  target_compile_options(${name} PRIVATE -fno-strict-aliasing)
  target_include_directories(${name} PRIVATE ${folder})
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
endfunction()
opencl_host(kernels-opencl .)
opencl_host(shapes-opencl shapes)

wavetank_hip_program(one-kernel SOURCE latency/one_kernel.hip FLAGS -O2)
wavetank_hip_program(empty-launch SOURCE latency/empty_launch.hip FLAGS -O2)
wavetank_hip_program(many-launches SOURCE latency/many_launches.hip FLAGS -O2)
add_executable(empty-program latency/empty_program.cpp)
add_executable(first-sparse-call latency/first_sparse_call.cpp)
target_compile_definitions(first-sparse-call PRIVATE __HIP_PLATFORM_AMD__)
target_include_directories(first-sparse-call PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(first-sparse-call PRIVATE ${ROCSPARSE_LIBRARY} ${AMD_HIP_LIBRARY})

add_executable(wavetank-bench driver/kernels.cpp driver/latency.cpp driver/main.cpp driver/process.cpp)
target_compile_definitions(wavetank-bench PRIVATE BENCH_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(wavetank-bench PRIVATE wavetank_support CLI11::CLI11)

# Only the results are judged, never the times.
add_test(NAME bench.results-agree-with-pocl COMMAND wavetank-bench --rounds 1 --repeats 1 --against pocl,opencl kernels)
add_test(NAME bench.shapes-agree-with-pocl COMMAND wavetank-bench --rounds 1 --repeats 1 --against pocl shapes)

# For a GPU machine, where run-on-gpu builds the native side from these sources.
set(programs kernels-large-hip empty-launch one-kernel)
set(sources dialect.h harness.h host.hip kernels.h workloads.h latency/empty_launch.hip)
list(TRANSFORM programs PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set_property(GLOBAL APPEND PROPERTY WAVETANK_CARD_FILES $<TARGET_FILE:wavetank-bench> ${programs} ${sources})
