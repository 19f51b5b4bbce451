foreach(level O0 O2)
  foreach(name calls groups progress)
    wavetank_hip_program(${name}-${level} SOURCE ${name}.hip FLAGS -${level})
  endforeach()
  wavetank_run_test(kernels.progress-${level}.one-thread COMMAND "${CMAKE_CURRENT_BINARY_DIR}/progress-${level}"
                    OPTIONS --threads 1)
endforeach()
wavetank_hip_program(addresses SOURCE addresses.hip FLAGS -O2)
wavetank_hip_program(loops SOURCE loops.hip FLAGS -O2)
wavetank_hip_program(flushing SOURCE flushing.hip FLAGS -O2 -ffp-contract=off -fgpu-flush-denormals-to-zero)

# For a longer hunt, configure with other seeds and run `ctest -R kernels.random`.
set(WAVETANK_RANDOM_SEED 1 CACHE STRING "The first seed of the random kernels")
set(WAVETANK_RANDOM_COUNT 25 CACHE STRING "How many random kernels to test optimised; a fifth as many run at -O0")
add_executable(write-random-kernels write_random_kernels.cpp)
target_include_directories(write-random-kernels PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(write-random-kernels PRIVATE fmt::fmt)

function(random_program level count)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/random-${level}.hip")
  add_custom_command(
    OUTPUT "${source}"
    COMMAND write-random-kernels ${WAVETANK_RANDOM_SEED} ${count} "${source}"
    DEPENDS write-random-kernels)
  wavetank_hip_program(random-${level} SOURCE "${source}" FLAGS -${level} -ffp-contract=off -w)
endfunction()

math(EXPR fifth "(${WAVETANK_RANDOM_COUNT} + 4) / 5")
random_program(O0 ${fifth})
random_program(O2 ${WAVETANK_RANDOM_COUNT})

foreach(name addresses calls-O2 flushing groups-O2 loops random-O2)
  wavetank_run_test_at_each_width(kernels.${name} COMMAND "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
# Checked code is compiled in ways of its own.
foreach(name groups-O2 loops)
  add_test(NAME kernels.${name}.check COMMAND "${WAVETANK_COMMAND}" check --engine cpu --cache-dir "${WAVETANK_TEST_CACHE}"
                                              -- "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set_tests_properties(kernels.${name}.check PROPERTIES TIMEOUT 600)
endforeach()
foreach(name calls-O0 groups-O0 progress-O0 progress-O2 random-O0)
  wavetank_run_test(kernels.${name} COMMAND "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
foreach(name calls groups progress random)
  wavetank_card_run_test(kernels.${name}-O0 "${CMAKE_CURRENT_BINARY_DIR}/${name}-O0" SHARDS 5)
  wavetank_card_run_test(kernels.${name}-O2 "${CMAKE_CURRENT_BINARY_DIR}/${name}-O2")
endforeach()
wavetank_card_run_test(kernels.addresses "${CMAKE_CURRENT_BINARY_DIR}/addresses" SHARDS 4)
wavetank_card_run_test(kernels.loops "${CMAKE_CURRENT_BINARY_DIR}/loops")
