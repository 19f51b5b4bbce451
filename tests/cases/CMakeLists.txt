# Each program in cases/ holds a bug that -DFIXED removes. Fixed, it must print PASS, and wavetank nothing.
file(GLOB programs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cases/*.hip")
# Graphs are not supported yet.
list(FILTER programs EXCLUDE REGEX "/graph-[^/]*$")

foreach(program IN LISTS programs)
  cmake_path(GET program STEM stem)
  foreach(level O0 O2)
    wavetank_hip_program(${stem}-${level} SOURCE "${program}" FLAGS -DFIXED -${level} -gline-tables-only -w)
    wavetank_run_test(cases.${stem}.${level}
      COMMAND "${CMAKE_CURRENT_BINARY_DIR}/${stem}-${level}"
      ENGINES interp cpu auto
      PROPERTIES PASS_REGULAR_EXPRESSION "PASS\n$" FAIL_REGULAR_EXPRESSION "FAIL|wavetank:" TIMEOUT 120)
  endforeach()
endforeach()
