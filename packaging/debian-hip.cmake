# A toolchain file that lets CMake's HIP language use Debian 12's HIP, whose package is neither where CMake 3.25 looks
# nor able to find clang's headers. It builds for gfx90a unless CMAKE_HIP_ARCHITECTURES says otherwise.

set(CMAKE_HIP_COMPILER clang++-15)
set(CMAKE_HIP_ARCHITECTURES gfx90a CACHE STRING "The GPUs to build for")

# What Debian's hipcc tells clang. They stay out of CMAKE_HIP_FLAGS, which the user may set.
set(_debian_hip_flags "--rocm-path=/usr --hip-version=5.2.21153 --hip-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")
set(CMAKE_HIP_COMPILER_ID_TEST_FLAGS_FIRST "-v -c ${_debian_hip_flags}")

set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_BINARY_DIR}/CMakeFiles/debian-hip")
set(_debian_hip_package "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip-lang")
file(COPY /usr/lib/x86_64-linux-gnu/cmake/hip-lang/hip-lang-config-version.cmake DESTINATION "${_debian_hip_package}")
file(CONFIGURE OUTPUT "${_debian_hip_package}/hip-lang-config.cmake" @ONLY CONTENT [[
if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED)
  target_compile_options(hip-lang::device INTERFACE "$<$<COMPILE_LANGUAGE:HIP>:SHELL:@_debian_hip_flags@>")
  target_link_options(hip-lang::device INTERFACE "$<$<LINK_LANGUAGE:HIP>:--rocm-path=/usr;--hip-link>")
  target_link_libraries(hip-lang::device INTERFACE amdhip64)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
]])
