wavetank_layer(ptx
  SOURCES shape.cpp translate.cpp
  USES wavetank_ir fmt::fmt)
