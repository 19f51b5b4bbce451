# Through the API, with the real compiler. hiprtc 5.2's header lacks the later calls, which the test declares.
add_executable(hiprtc_test hiprtc_test.cpp)
target_include_directories(hiprtc_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(hiprtc_test PRIVATE __HIP_PLATFORM_AMD__)
target_compile_options(hiprtc_test PRIVATE -O0 -g)
target_link_libraries(hiprtc_test PRIVATE wavetank_hip5 wavetank_support GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(hiprtc_test wavetank_cli wavetank_hiprtc5 wavetank_hiprtc6 wavetank_hiprtc7 hip-bundled-bitcode)

wavetank_hip_program(bundled-bitcode ON_REQUEST SOURCE twice.hip GPUS gfx906 gfx90a
                     FLAGS -O1 -fgpu-rdc --cuda-device-only --gpu-bundle-output -c)
target_compile_definitions(hiprtc_test PRIVATE BUNDLED_BITCODE="${CMAKE_CURRENT_BINARY_DIR}/bundled-bitcode"
                           LIBRARIES="${WAVETANK_LIB_DIR}")

wavetank_run_test(hiprtc.api COMMAND $<TARGET_FILE:hiprtc_test> --gtest_filter=Hiprtc.* ENGINES interp)
wavetank_run_test(hiprtc.gfx942 COMMAND $<TARGET_FILE:hiprtc_test> --gtest_filter=Hiprtc.Runs* ENGINES interp
                  OPTIONS --gpu gfx942)
