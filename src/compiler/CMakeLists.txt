find_program(LLVM_CONFIG NAMES llvm-config-19 REQUIRED)
foreach(query includedir libfiles)
  execute_process(COMMAND "${LLVM_CONFIG}" --link-shared --${query} OUTPUT_VARIABLE llvm_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# Planning needs no LLVM, so it builds quickly and tests can link it.
wavetank_layer(plan
  SOURCES forms.cpp frame.cpp lane_patterns.cpp plan.cpp regions.cpp segments.cpp
  USES wavetank_engine)

# The only target that sees LLVM.
add_executable(wavetank-compiler
  accesses.cpp arithmetic.cpp backend.cpp function_code.cpp link.cpp main.cpp nodes.cpp region_code.cpp
  transfers.cpp values.cpp)
target_include_directories(wavetank-compiler SYSTEM PRIVATE "${llvm_includedir}")
target_link_libraries(wavetank-compiler PRIVATE wavetank_plan "${llvm_libfiles}")
# Its time is spent inside LLVM.
target_compile_options(wavetank-compiler PRIVATE -O1)
set_target_properties(wavetank-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}")
