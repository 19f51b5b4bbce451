wavetank_layer(cuda
  SOURCES assemble.cpp driver.cpp
  USES wavetank_ptx wavetank_support)
