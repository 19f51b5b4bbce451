add_library(test_values STATIC values.cpp)
target_include_directories(test_values PUBLIC "${PROJECT_SOURCE_DIR}/tests")

# As wavetank_run_test, and once more as <name>.other-width.cpu, with the vectors that this CPU would never try.
function(wavetank_run_test_at_each_width name)
  wavetank_run_test(${name} ${ARGN})
  file(STRINGS /proc/cpuinfo has_avx512 REGEX " avx512vl" LIMIT_COUNT 1)
  set(other avx512-on-avx2)
  if(has_avx512)
    set(other avx2)
  endif()
  wavetank_run_test(${name}.other-width ${ARGN} ENGINES cpu PROPERTIES ENVIRONMENT WAVETANK_VECTOR_EXTENSION=${other})
endfunction()
