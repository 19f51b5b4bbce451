# Stands in for fmt's own package, which has only a shared library that would need a newer libstdc++.
if(NOT TARGET fmt::fmt)
  add_library(static-fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/library.cpp")
  add_library(fmt::fmt ALIAS static-fmt)
endif()
