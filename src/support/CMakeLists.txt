wavetank_layer(support
  SOURCES cpus.cpp demangle.cpp error.cpp mapped_file.cpp options.cpp
  USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
