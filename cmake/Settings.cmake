# Compiler settings and the output layout shared by every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

option(WAVETANK_WERROR "Treat warnings as errors" OFF)
# Contraction would fuse a guest's separate multiply and add.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${WAVETANK_WERROR}>:-Werror>)

# The command is bin/wavetank. Its libraries and the compiler process are in lib/wavetank.
set(WAVETANK_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(WAVETANK_LIB_DIR "${PROJECT_BINARY_DIR}/lib/wavetank")

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Declares the static library wavetank_<name>, whose headers are included as "<name>/...".
function(wavetank_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  add_library(wavetank_${name} STATIC ${layer_SOURCES})
  target_include_directories(wavetank_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(wavetank_${name} PUBLIC ${layer_USES})
endfunction()
