find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

wavetank_layer(support
  SOURCES busy_line.cpp cache_folder.cpp cpus.cpp debugger.cpp demangle.cpp disk_cache.cpp error.cpp files.cpp
          job.cpp json_limits.cpp mapped_file.cpp mappings.cpp options.cpp text.cpp
  USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(wavetank_support SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
