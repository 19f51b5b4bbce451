# A user's project in CMake's HIP language.
cmake_minimum_required(VERSION 3.21)
project(tiny HIP)
if(NOT CMAKE_HIP_COMPILER_ID STREQUAL Clang OR NOT hip-lang_VERSION)
  message(FATAL_ERROR "CMake does not know the compiler, or the version of HIP")
endif()
add_executable(mandelbrot ../../../examples/mandelbrot.hip)
