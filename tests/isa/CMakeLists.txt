wavetank_hip_program(sample-program SOURCE sample.hip GPUS gfx90a:xnack- gfx90a:xnack+ gfx906 FLAGS -O2)
wavetank_hip_program(sample-v3 SOURCE sample.hip FLAGS --genco -O2 -mcode-object-version=3)
wavetank_hip_program(sample-v4 SOURCE sample.hip FLAGS --genco -O2 -gdwarf-5)
wavetank_hip_program(sample-v5 SOURCE sample.hip FLAGS --genco -O2 -gdwarf-4 -mcode-object-version=5)

wavetank_unit_test(isa_test SOURCES bundle_test.cpp code_object_test.cpp damage_test.cpp msgpack_test.cpp
                   USES wavetank_isa z zstd)
target_compile_definitions(isa_test PRIVATE SAMPLES="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(isa_test hip-sample-program hip-sample-v3 hip-sample-v4 hip-sample-v5)
