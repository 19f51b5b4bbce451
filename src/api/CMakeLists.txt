if(NOT TARGET wavetank_core)
  return()
endif()

add_subdirectory(hip)
