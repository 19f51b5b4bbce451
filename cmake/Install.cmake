# `cmake --install` and CPack. Every path is relative to the prefix, so an installation can be moved.

include(CMakePackageConfigHelpers)

# The command finds its libraries in ../lib/wavetank on every system, so GNUInstallDirs does not apply. They find
# each other through $ORIGIN already, so the folder is copied as it was built.
install(TARGETS wavetank_cli DESTINATION bin)
install(DIRECTORY "${WAVETANK_LIB_DIR}" DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY include/wavetank DESTINATION include)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/" DESTINATION share)
install(FILES README.md DESTINATION share/doc/wavetank)
install(DIRECTORY docs DESTINATION share/doc/wavetank)

set(WAVETANK_LICENSES "" CACHE PATH "A folder with the licences of the libraries that are linked in")
if(WAVETANK_LICENSES)
  install(DIRECTORY "${WAVETANK_LICENSES}/" DESTINATION share/doc/wavetank/licenses)
endif()

write_basic_package_version_file(wavetank-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES packaging/debian-hip.cmake packaging/wavetank-config.cmake
              "${PROJECT_BINARY_DIR}/wavetank-config-version.cmake"
        DESTINATION lib/cmake/wavetank)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME "wavetank-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_VENDOR wavetank)
set(CPACK_PACKAGE_CONTACT "The wavetank project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "virtual AMD GPU with a built-in checker")
set(CPACK_PACKAGE_DESCRIPTION "Runs unmodified programs for AMD GPUs on a machine that has none, and names
the source line of their memory and ordering bugs.")
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/packaging/debian-layout.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Those that are loaded as the program runs, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libdw1, libzstd1, zlib1g")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-15, lld-15, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "hipcc, libamdhip64-dev, cvise")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/\\.cache/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
include(CPack)
