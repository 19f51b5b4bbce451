wavetank_unit_test(check_memory_test
  SOURCES byte_set_test.cpp heap_test.cpp instruction_test.cpp ledger_test.cpp spread_test.cpp
  USES wavetank_check)
