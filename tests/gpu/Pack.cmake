# Lists, for pack.sh, the tests that wavetank_card_test declared and what they need. The target `packed` builds
# no more than that.

get_property(tests GLOBAL PROPERTY WAVETANK_CARD_TESTS)
get_property(files GLOBAL PROPERTY WAVETANK_CARD_FILES)
list(REMOVE_DUPLICATES files)
foreach(list tests files)
  list(JOIN ${list} "\n" lines)
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/card-${list}.list" CONTENT "${lines}\n")
endforeach()

add_custom_target(packed)
add_dependencies(packed wavetank_cli wavetank_hip5 wavetank_hip6 wavetank_hip7)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  if(file MATCHES "^\\$<TARGET_FILE:(.*)>$")
    add_dependencies(packed ${CMAKE_MATCH_1})
  elseif(TARGET hip-${name})
    add_dependencies(packed hip-${name})
  endif()
endforeach()
