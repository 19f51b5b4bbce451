cmake_minimum_required(VERSION 3.25)
project(wavetank VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Settings.cmake)

# In dependency order: a layer may link only to those before it.
foreach(layer support isa ir lift ptx cuda engine compiler report clc check runtime api cli)
  if(EXISTS "${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt")
    add_subdirectory(src/${layer})
  endif()
endforeach()

include(cmake/Install.cmake)

option(WAVETANK_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
if(WAVETANK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  include(tests/gpu/Pack.cmake)
  include(tests/gpu/Ptx.cmake)
endif()

option(WAVETANK_FUZZ "Build the fuzzer in place of the tests; see ./dev fuzz" OFF)
if(WAVETANK_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

option(WAVETANK_PRECOMPILE "Use precompiled headers" OFF)
if(WAVETANK_PRECOMPILE)
  include(cmake/Precompile.cmake)
endif()
