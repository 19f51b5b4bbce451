find_package(nlohmann_json REQUIRED)

wavetank_unit_test(clc_test SOURCES build_test.cpp cache_test.cpp crash_test.cpp options_test.cpp reduce_test.cpp
                   USES wavetank_clc nlohmann_json::nlohmann_json)
add_dependencies(clc_test wavetank_cli)

# A program looks for wavetank-guard in ../lib/wavetank.
file(CREATE_LINK ../lib "${PROJECT_BINARY_DIR}/tests/lib" SYMBOLIC)

find_package(OpenCL REQUIRED)
add_executable(opencl-builder builder.c)
target_compile_options(opencl-builder PRIVATE -O0 -g)
target_link_libraries(opencl-builder PRIVATE OpenCL::OpenCL)
add_dependencies(clc_test opencl-builder wavetank-opencl wavetank_hip5)
