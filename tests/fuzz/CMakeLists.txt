# These sources stand alone, and their libraries would bring every other layer with them.
add_library(fuzz_targets OBJECT targets.cpp ../../src/api/hiprtc/link_inputs.cpp ../../src/runtime/printf_format.cpp
                                ../../src/runtime/printf_records.cpp ../../src/runtime/visible_devices.cpp
                                ../../src/cli/redirect/freestanding.cpp ../../src/cli/redirect/hip_abi.cpp
                                ../../src/cli/redirect/library_file.cpp)
target_include_directories(fuzz_targets PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_targets PUBLIC wavetank_clc wavetank_lift wavetank_report)

# It links only with clang, but every build lists it, for clang-tidy.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer LINKER:--wrap=_Exit)
if(WAVETANK_FUZZ)
  return()
endif()

# A seed with a soname, a search path and thread-local storage.
file(CONFIGURE OUTPUT small_library.cpp CONTENT "thread_local int count;\n")
add_library(fuzz_small_library SHARED "${CMAKE_CURRENT_BINARY_DIR}/small_library.cpp")
set_target_properties(fuzz_small_library PROPERTIES SOVERSION 6 BUILD_RPATH "$ORIGIN")
target_link_options(fuzz_small_library PRIVATE -s -nostdlib LINKER:-z,noseparate-code,-z,norelro)

add_executable(fuzz_replay replay.cpp)
target_compile_definitions(fuzz_replay PRIVATE SMALL_LIBRARY="$<TARGET_FILE:fuzz_small_library>")
target_link_libraries(fuzz_replay PRIVATE fuzz_targets z zstd)
target_compile_definitions(fuzz_replay PRIVATE TESTS="${PROJECT_SOURCE_DIR}/tests" BUILT="${PROJECT_BINARY_DIR}/tests")
target_compile_options(fuzz_targets PRIVATE -O0)
target_compile_options(fuzz_replay PRIVATE -O0)
add_dependencies(fuzz_replay fuzz_small_library hip-sample-program hip-sample-v4 hip-sample-v5 hip-scenarios-other-gpus)
add_test(NAME fuzz.replay COMMAND fuzz_replay)
set_tests_properties(fuzz.replay PROPERTIES TIMEOUT 300)
