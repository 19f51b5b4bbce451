add_library(test_values STATIC values.cpp)
target_include_directories(test_values PUBLIC "${PROJECT_SOURCE_DIR}/tests")

# As wavetank_run_test, and once more as <name>.avx2.cpu, since a machine with AVX-512 would never try AVX2.
function(wavetank_run_test_at_each_width name)
  wavetank_run_test(${name} ${ARGN})
  wavetank_run_test(${name}.avx2 ${ARGN} ENGINES cpu PROPERTIES ENVIRONMENT WAVETANK_VECTOR_EXTENSION=avx2)
endfunction()
