wavetank_unit_test(ir SOURCES bdd_test.cpp evaluate_test.cpp optimize_test.cpp USES wavetank_ir)
