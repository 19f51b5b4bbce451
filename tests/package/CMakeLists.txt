foreach(way install deb)
  add_test(NAME package.${way} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test.sh" ${way} "${PROJECT_BINARY_DIR}")
  # Both write install_manifest.txt.
  set_tests_properties(package.${way} PROPERTIES TIMEOUT 300 RESOURCE_LOCK install)
endforeach()
