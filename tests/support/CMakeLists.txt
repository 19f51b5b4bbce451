wavetank_unit_test(support_test
  SOURCES cpus_test.cpp mapped_file_test.cpp mappings_test.cpp options_test.cpp text_test.cpp
  USES wavetank_support)
