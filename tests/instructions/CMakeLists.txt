# Single instructions. The rows are host code; write-row-kernels turns their text into kernels.
add_library(
  test_rows STATIC
  assembly/addressing.cpp assembly/atomic_rows.cpp assembly/compare_rows.cpp assembly/float_rows.cpp
  assembly/form.cpp assembly/gfx942_rows.cpp assembly/integer_rows.cpp assembly/lane_rows.cpp assembly/memory_rows.cpp
  assembly/older_gpu_rows.cpp assembly/operation.cpp assembly/packed_rows.cpp assembly/row.cpp assembly/scalar_rows.cpp)
target_link_libraries(test_rows PUBLIC test_values fmt::fmt)
# The tables are slow to optimise and quick to run.
set_source_files_properties(
  assembly/atomic_rows.cpp assembly/compare_rows.cpp assembly/float_rows.cpp assembly/gfx942_rows.cpp
  assembly/integer_rows.cpp
  assembly/lane_rows.cpp assembly/memory_rows.cpp assembly/older_gpu_rows.cpp assembly/operation.cpp assembly/packed_rows.cpp
  assembly/scalar_rows.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(write-row-kernels assembly/write_kernels.cpp)
target_link_libraries(write-row-kernels PRIVATE test_rows)
add_custom_command(
  OUTPUT rows-default.hip rows-graphics.hip
  COMMAND write-row-kernels rows-default.hip rows-graphics.hip
  DEPENDS write-row-kernels)
wavetank_hip_program(rows-default.co SOURCE "${CMAKE_CURRENT_BINARY_DIR}/rows-default.hip"
                     GPUS gfx803 gfx900 gfx90a FLAGS --genco -O1)
wavetank_hip_program(rows-gfx942.co SOURCE "${CMAKE_CURRENT_BINARY_DIR}/rows-default.hip" GPUS gfx942
                     FLAGS --cuda-device-only -O1)
add_dependencies(hip-rows-gfx942.co hip-rows-default.co)
wavetank_hip_program(rows-graphics.co SOURCE "${CMAKE_CURRENT_BINARY_DIR}/rows-graphics.hip"
                     FLAGS --genco -O1 -fgpu-flush-denormals-to-zero -fno-honor-nans -Xclang -mno-amdgpu-ieee)

find_library(AMDHIP64 amdhip64 REQUIRED)
add_executable(rows assembly/run_rows.cpp)
target_compile_definitions(rows PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(rows PRIVATE test_rows "${AMDHIP64}")
add_dependencies(rows hip-rows-default.co hip-rows-gfx942.co hip-rows-graphics.co)
wavetank_run_test_at_each_width(instructions.rows COMMAND $<TARGET_FILE:rows>)
foreach(gpu gfx803 gfx900 gfx942)
  wavetank_run_test(instructions.rows.${gpu} COMMAND $<TARGET_FILE:rows> OPTIONS --gpu ${gpu})
endforeach()
set(modules "${CMAKE_CURRENT_BINARY_DIR}/rows-default.co" "${CMAKE_CURRENT_BINARY_DIR}/rows-graphics.co")
wavetank_card_run_test(instructions.rows $<TARGET_FILE:rows> SHARDS 16 FILES ${modules})

set(compare "${CMAKE_CURRENT_SOURCE_DIR}/compare_engines.sh" "${WAVETANK_COMMAND}" $<TARGET_FILE:rows>)
add_test(NAME instructions.engines-agree.cpu COMMAND ${compare})
set_tests_properties(instructions.engines-agree.cpu PROPERTIES
  ENVIRONMENT "WAVETANK_ENGINE=cpu;WAVETANK_CACHE_DIR=${WAVETANK_TEST_CACHE}")
wavetank_card_test(instructions.engines-agree COMMAND ${compare})

# C++ expressions, against the host compiler.
function(expression_program name source)
  wavetank_hip_program(${name} SOURCE ${source} FLAGS -fwrapv -ffp-contract=off ${ARGN}
                       LIBRARIES "-L$<TARGET_FILE_DIR:test_values>" -ltest_values DEPENDS test_values)
endfunction()

expression_program(arithmetic-O0 arithmetic.hip -O0)
expression_program(arithmetic-O3 arithmetic.hip -O3)
expression_program(flushed-denormals flushed_denormals.hip -O2 -fgpu-flush-denormals-to-zero)
expression_program(math-O0 math.hip -O0)
expression_program(math-O2 math.hip -O2)
foreach(name arithmetic-O3 math-O2)
  wavetank_run_test_at_each_width(instructions.${name} COMMAND "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
foreach(name arithmetic-O0 flushed-denormals math-O0)
  wavetank_run_test(instructions.${name} COMMAND "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
foreach(name arithmetic-O3 flushed-denormals math-O2)
  wavetank_card_run_test(instructions.${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
wavetank_card_run_test(instructions.arithmetic-O0 "${CMAKE_CURRENT_BINARY_DIR}/arithmetic-O0" SHARDS 16)
wavetank_card_run_test(instructions.math-O0 "${CMAKE_CURRENT_BINARY_DIR}/math-O0" SHARDS 8)
