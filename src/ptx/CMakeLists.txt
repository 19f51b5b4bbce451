wavetank_layer(ptx
  SOURCES shape.cpp translate.cpp
          # What is found out about the code.
          bits.cpp closure.cpp facts.cpp ordering.cpp paths.cpp regions.cpp
          # What writes the text.
          arithmetic.cpp atomics.cpp body.cpp inputs.cpp kernel.cpp lanes.cpp library.cpp links.cpp places.cpp
          transfers.cpp values.cpp writer.cpp
  USES wavetank_ir fmt::fmt)
