wavetank_layer(support
  SOURCES cpus.cpp debugger.cpp demangle.cpp error.cpp files.cpp mapped_file.cpp options.cpp text.cpp
  USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
