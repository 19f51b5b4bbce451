wavetank_layer(engine
  SOURCES cpu_engine.cpp dispatch.cpp faults.cpp host.cpp mapping.cpp memory.cpp resident_group.cpp
          routines.cpp slots.cpp threads.cpp
          interp/interpret.cpp interp/lane_steps.cpp interp/steps.cpp interp/translate.cpp
          jit/compiled_code.cpp jit/compiler_process.cpp jit/jit.cpp jit/protocol.cpp
  USES wavetank_ir)

# None of these changes a result; they let the loops over lanes become vector instructions.
set_source_files_properties(interp/lane_steps.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-math-errno;-fno-trapping-math;-mprefer-vector-width=512")
