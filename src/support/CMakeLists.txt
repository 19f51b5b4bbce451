wavetank_layer(support SOURCES error.cpp USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
