wavetank_unit_test(translator SOURCES bits_test.cpp ordering_test.cpp shape_test.cpp translate_test.cpp USES wavetank_ptx)
