wavetank_unit_test(check_waves SOURCES record_test.cpp launch.cpp races_test.cpp progress_test.cpp USES wavetank_check)
