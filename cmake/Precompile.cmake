# Precompiled headers take a third off a first build. They are optional, since clang-tidy cannot read GCC's,
# and each takes some 100 MB.

# Every target in a folder and below it.
function(wavetank_targets_in folder result)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    wavetank_targets_in("${child}" more)
    list(APPEND targets ${more})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# A file that was given options of its own is compiled with exactly those.
function(wavetank_skip_tuned_sources target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    get_property(options SOURCE "${source}" DIRECTORY "${folder}" PROPERTY COMPILE_OPTIONS)
    if(options)
      set_property(SOURCE "${source}" DIRECTORY "${folder}" PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

# Where a target's flags do not suit the precompiled form, GCC reads the plain headers.
function(wavetank_share_headers target owner)
  target_precompile_headers(${target} REUSE_FROM ${owner})
  set_target_properties(${target} PROPERTIES PCH_WARN_INVALID OFF)
  wavetank_skip_tuned_sources(${target})
endfunction()

set(standard_headers algorithm array atomic bit chrono cmath condition_variable cstdint cstring deque filesystem
                     functional map memory mutex optional set span string string_view thread unordered_map vector)
list(TRANSFORM standard_headers REPLACE ".+" "<\\0>")
set(nothing "${PROJECT_BINARY_DIR}/nothing.cpp")
file(CONFIGURE OUTPUT "${nothing}" CONTENT "")

add_library(library-headers OBJECT "${nothing}")
target_link_libraries(library-headers PRIVATE fmt::fmt)
target_precompile_headers(library-headers PRIVATE ${standard_headers} <fmt/format.h>)
wavetank_targets_in("${PROJECT_SOURCE_DIR}" targets)
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(target MATCHES "^wavetank_" AND type MATCHES "^(STATIC|SHARED|OBJECT)_LIBRARY$")
    wavetank_share_headers(${target} library-headers)
  endif()
endforeach()

target_precompile_headers(wavetank-compiler PRIVATE ${standard_headers} <llvm/IR/IRBuilder.h>)

if(WAVETANK_TESTS)
  find_package(GTest REQUIRED)
  add_executable(test-headers "${nothing}")
  target_compile_options(test-headers PRIVATE -O0)
  target_link_libraries(test-headers PRIVATE GTest::gmock GTest::gtest_main)
  target_precompile_headers(test-headers PRIVATE ${standard_headers} <gmock/gmock.h>)
  foreach(target IN LISTS targets)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    if("GTest::gtest_main" IN_LIST libraries)
      wavetank_share_headers(${target} test-headers)
    endif()
  endforeach()
endif()
