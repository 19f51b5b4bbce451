# Needs no card: the kernels of every HIP program in the build, and rocRAND's, are translated and assembled.

function(add_ptx_tests suite)
  set(folder "${PROJECT_BINARY_DIR}/test-ptx/${suite}")
  add_test(NAME ptx.${suite}.translates
           COMMAND "${CMAKE_CURRENT_LIST_DIR}/translate.sh" "${WAVETANK_BIN_DIR}/wavetank" "${folder}" ${ARGN})
  add_test(NAME ptx.${suite}.assembles COMMAND "${CMAKE_CURRENT_LIST_DIR}/assemble.sh" "${folder}")
  set_tests_properties(ptx.${suite}.translates PROPERTIES TIMEOUT 600 FIXTURES_SETUP ptx.${suite})
  set_tests_properties(ptx.${suite}.assembles PROPERTIES TIMEOUT 3600 FIXTURES_REQUIRED ptx.${suite}
                                                         SKIP_RETURN_CODE 77)
endfunction()

get_property(programs GLOBAL PROPERTY WAVETANK_GFX90A_PROGRAMS)
set(suites "")
foreach(program IN LISTS programs)
  cmake_path(GET program PARENT_PATH folder)
  cmake_path(GET folder FILENAME suite)
  list(APPEND suites ${suite})
  list(APPEND programs_of_${suite} "${program}")
endforeach()
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  add_ptx_tests(${suite} ${programs_of_${suite}})
endforeach()
add_ptx_tests(rocrand "${ROCRAND_LIBRARY}")
