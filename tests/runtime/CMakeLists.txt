wavetank_unit_test(runtime_test
  SOURCES arena_test.cpp memory_test.cpp printf_format_test.cpp queue_test.cpp transfer_test.cpp
  USES wavetank_runtime)
