find_path(AMD_HIP_HEADERS hip/hip_runtime_api.h REQUIRED)
set(WAVETANK_HIP6_ROOT "" CACHE PATH "Where AMD's HIP 6.4 is unpacked, with include and lib below it")
set(WAVETANK_HIP7_ROOT "" CACHE PATH "The same for HIP 7.2")
wavetank_unit_test(hip_abi_test SOURCES abi_test.cpp compatibility_test.cpp USES wavetank_runtime wavetank_support)
target_compile_definitions(hip_abi_test PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  COMPATIBILITY_PAGE="${PROJECT_SOURCE_DIR}/docs/compatibility.md"
  SOURCES="${PROJECT_SOURCE_DIR}/src" CXX_COMPILER="${CMAKE_CXX_COMPILER}"
  AMD_HIP_HEADERS="${AMD_HIP_HEADERS}" AMD_HIP_LIBRARY="${AMD_HIP_LIBRARY}"
  HIP6_ROOT="${WAVETANK_HIP6_ROOT}" HIP7_ROOT="${WAVETANK_HIP7_ROOT}")

# Calls to the API, from an ordinary C++ program.
set(v5 -mcode-object-version=5)
wavetank_hip_program(libkernels.so SOURCE programs/kernels.hip FLAGS -O2 -shared -fPIC -Wl,-soname,libkernels.so)
wavetank_hip_program(module_v4_bundle SOURCE programs/module.hip GPUS gfx906 gfx90a FLAGS -O2 --genco)
wavetank_hip_program(module_v5_bare SOURCE programs/module.hip FLAGS -O2 --genco --no-gpu-bundle-output ${v5})
wavetank_hip_program(module_other_gpus SOURCE programs/module.hip GPUS gfx1030 gfx90a:xnack+ FLAGS -O2 --genco)

add_executable(hip_api_test
  capture_test.cpp copy_test.cpp device_test.cpp graph_test.cpp launch_test.cpp memory_test.cpp module_test.cpp
  stream_test.cpp)
target_include_directories(hip_api_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(hip_api_test PRIVATE __HIP_PLATFORM_AMD__)
target_compile_options(hip_api_test PRIVATE -O0)
wavetank_compile_as_one(hip_api_test)
target_link_libraries(hip_api_test PRIVATE
  "${CMAKE_CURRENT_BINARY_DIR}/libkernels.so" wavetank_hip5 GTest::gmock GTest::gtest_main)
add_dependencies(hip_api_test hip-libkernels.so hip-module_v4_bundle hip-module_v5_bare hip-module_other_gpus)
wavetank_run_test(hip.api COMMAND $<TARGET_FILE:hip_api_test> ENGINES interp cpu auto)
set(files libkernels.so module_v4_bundle module_v5_bare module_other_gpus)
list(TRANSFORM files PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
wavetank_card_run_test(hip.api $<TARGET_FILE:hip_api_test> SHARDS 4 FILES ${files})

# The three ABIs side by side, and the calls that HIP 5.2 lacks.
add_executable(hip_newer_test abis_test.cpp newer_calls_test.cpp)
target_include_directories(hip_newer_test PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
target_compile_options(hip_newer_test PRIVATE -O0)
wavetank_compile_as_one(hip_newer_test)
target_link_libraries(hip_newer_test PRIVATE GTest::gmock GTest::gtest_main)
add_dependencies(hip_newer_test hip-module_v4_bundle)
wavetank_run_test(hip.newer COMMAND $<TARGET_FILE:hip_newer_test> ENGINES auto)

# Device code that is linked across files.
set(second "${CMAKE_CURRENT_SOURCE_DIR}/programs/linked_second.hip")
wavetank_hip_program(linked SOURCE programs/linked_first.hip FLAGS -O2 -fgpu-rdc "${second}" DEPENDS "${second}")
wavetank_run_test(hip.linked COMMAND "${CMAKE_CURRENT_BINARY_DIR}/linked")
wavetank_card_run_test(hip.linked "${CMAKE_CURRENT_BINARY_DIR}/linked")

# Whole runs.
wavetank_hip_program(scenarios SOURCE programs/scenarios.hip FLAGS -O2 -g)
wavetank_hip_program(scenarios-v5-O0 SOURCE programs/scenarios.hip FLAGS -O0 -g ${v5})
wavetank_hip_program(scenarios-plain SOURCE programs/scenarios.hip FLAGS -O1)
wavetank_hip_program(scenarios-other-gpus SOURCE programs/scenarios.hip GPUS gfx803 gfx906 FLAGS -O1)
wavetank_hip_program(plugin.so SOURCE programs/plugin.hip FLAGS -O2 -shared -fPIC)
wavetank_hip_program(features SOURCE programs/features.hip FLAGS -O2 -g -Wno-deprecated-declarations)
wavetank_unit_test(hip_process_test SOURCES features_test.cpp process_test.cpp USES wavetank_support)
target_compile_definitions(hip_process_test PRIVATE
  SCENARIOS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/programs/scenarios.hip")

# A card cannot say where a fault was, and it has no forked children or limit on address space.
set(patterns Printf*Engine EveryThread*Engine AFailedAssert*Engine Recursion*Engine AnUnsupportedInstruction*Engine
             CallsWorkDuringExit*Engine ALibrary*Engine AFaultNames*Engine CopiesWithBadPointers* TheMemoryOption*)
list(TRANSFORM patterns PREPEND "*.")
list(JOIN patterns ":" filter)
set(files scenarios scenarios-v5-O0 plugin.so)
list(TRANSFORM files PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
wavetank_card_test(hip.process COMMAND $<TARGET_FILE:hip_process_test> --gtest_filter=${filter} SHARDS 3 FILES ${files})
