find_program(LLVM_MC llvm-mc-19 REQUIRED)
find_program(LLVM_OBJDUMP llvm-objdump-19 REQUIRED)

wavetank_unit_test(decoder_test
  SOURCES encodings.cpp llvm_tools.cpp decoder_test.cpp lifter_test.cpp precision_test.cpp unsupported_test.cpp
  USES wavetank_lift)
target_compile_definitions(decoder_test PRIVATE
  LLVM_MC="${LLVM_MC}" LLVM_OBJDUMP="${LLVM_OBJDUMP}" LLD="${HIPCC_LLD}"
  ROCRAND_LIBRARY="${ROCRAND_LIBRARY}" ROCSPARSE_LIBRARY="${ROCSPARSE_LIBRARY}")
# It loops over every instruction of rocSPARSE.
target_compile_options(decoder_test PRIVATE -O1)
