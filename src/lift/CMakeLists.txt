wavetank_layer(lift
  SOURCES access.cpp alu.cpp dpp.cpp drains.cpp expr.cpp float_math.cpp program.cpp references.cpp routine.cpp
          semantics.cpp unsupported.cpp wave.cpp
          # The instructions, by family.
          comparisons.cpp control.cpp conversions.cpp cross_lane.cpp division.cpp floating.cpp integer.cpp
          format_loads.cpp grid_barrier.cpp
          local_memory.cpp matrix.cpp scalar.cpp scalar_memory.cpp small_integer.cpp vector_memory.cpp
  USES wavetank_ir wavetank_isa)
