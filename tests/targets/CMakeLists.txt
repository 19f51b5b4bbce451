# A telling part of the other suites, for the other GPUs. gfx900 stands for gfx906 and gfx908 too, whose few
# other instructions gfx90a also has.

function(run_on name gpus engines)
  foreach(gpu IN LISTS gpus)
    wavetank_run_test(targets.${name}.${gpu} COMMAND "${CMAKE_CURRENT_BINARY_DIR}/${name}" ENGINES ${engines}
                      OPTIONS --gpu ${gpu})
  endforeach()
endfunction()

# Unoptimised calls lean on scratch and the apertures, which is where GPUs differ most.
wavetank_hip_program(older-calls SOURCE ../kernels/calls.hip GPUS gfx803 gfx900 FLAGS -O0)
run_on(older-calls "gfx803;gfx900" interp)
wavetank_hip_program(older-groups SOURCE ../kernels/groups.hip GPUS gfx803 gfx908 FLAGS -O2)
run_on(older-groups "gfx803;gfx908" auto)

wavetank_hip_program(mi300-calls SOURCE ../kernels/calls.hip GPUS gfx942 FLAGS -O0)
run_on(mi300-calls gfx942 interp)
wavetank_hip_program(mi300-preloaded SOURCE ../kernels/calls.hip GPUS gfx942
                     FLAGS -O2 -mllvm -amdgpu-kernarg-preload-count=8)
run_on(mi300-preloaded gfx942 cpu)

wavetank_hip_program(matrix SOURCE matrix.hip GPUS gfx908 gfx90a gfx942 FLAGS -O1)
run_on(matrix "gfx908;gfx90a;gfx942" interp)
run_on(matrix gfx90a cpu)
wavetank_card_test(targets.matrix
  COMMAND "${WAVETANK_COMMAND}" run --gpu gfx942 -- "${CMAKE_CURRENT_BINARY_DIR}/matrix")

function(expect_output name gpu pattern)
  add_test(NAME targets.${name}.${gpu} COMMAND "${WAVETANK_COMMAND}" run --engine interp ${ARGN} --
           "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set_tests_properties(targets.${name}.${gpu} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

wavetank_hip_program(todays-formats SOURCE todays-formats.hip GPUS gfx9-generic gfx1030
                     FLAGS -O2 -w -nogpulib -mcode-object-version=6 --offload-compress -mprintf-kind=buffered)
set(printed "lane 5: 0.50, a text of some length.then x -1099511627776.on")
expect_output(todays-formats gfx906 "${printed} gfx906")
expect_output(todays-formats gfx900 "${printed} gfx900" --gpu gfx900)
wavetank_hip_program(rdna-only SOURCE ../../bench/latency/one_kernel.hip GPUS gfx1030 FLAGS -O1)
expect_output(rdna-only gfx90a "only for gfx1030. That is RDNA code")

# How groups hand data over looks different on each: gfx803 has only flat accesses, and gfx942 has scopes.
function(add_case gpu source)
  cmake_path(GET source STEM stem)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${gpu}")
  file(MAKE_DIRECTORY "${folder}")
  foreach(build IN LISTS ARGN)
    string(TOUPPER ${build} macro)
    wavetank_hip_program(${gpu}/${stem}-${build}-O2 SOURCE "${source}" GPUS ${gpu} FLAGS -O2 -g -w -D${macro})
  endforeach()
  add_test(NAME targets.${stem}.${gpu} COMMAND run_case "${WAVETANK_COMMAND}" "${folder}" "${source}" O2.interp.eager)
endfunction()

foreach(gpu gfx803 gfx942)
  add_case(${gpu} "${PROJECT_SOURCE_DIR}/cases/clean-groups-hand-over.hip" fixed)
endforeach()
add_case(gfx803 "${PROJECT_SOURCE_DIR}/cases/groups-share-bytes-unordered.hip" bug fixed)
foreach(name flag-stored-plainly scopes-too-narrow zeros-from-beyond-lds)
  add_case(gfx942 "${CMAKE_CURRENT_SOURCE_DIR}/${name}.hip" bug fixed)
endforeach()
