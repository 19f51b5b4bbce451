wavetank_unit_test(check_waves SOURCES launch.cpp races_test.cpp progress_test.cpp USES wavetank_check)
