# What find_package(wavetank) gives; see share/doc/wavetank/docs/ci.md.
#
#   wavetank::wavetank       the command
#   wavetank::pool           the header <wavetank/pool.h>
#   wavetank_check_tests()   a target that runs the project's tests under `wavetank check`

if(CMAKE_VERSION VERSION_LESS 3.19)
  set(wavetank_FOUND FALSE)
  set(wavetank_NOT_FOUND_MESSAGE "wavetank's package needs CMake 3.19 or later")
  return()
endif()
cmake_policy(VERSION 3.19...3.25)

if(NOT TARGET wavetank::wavetank)
  # Links come first, since /lib may be one to /usr/lib.
  get_filename_component(_wavetank_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_wavetank_prefix "${_wavetank_prefix}/../../.." ABSOLUTE)
  add_executable(wavetank::wavetank IMPORTED)
  set_target_properties(wavetank::wavetank PROPERTIES IMPORTED_LOCATION "${_wavetank_prefix}/bin/wavetank")
  add_library(wavetank::pool INTERFACE IMPORTED)
  set_target_properties(wavetank::pool PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_wavetank_prefix}/include")
  unset(_wavetank_prefix)
endif()

# Makes `target` depend on all that a plain build makes in `folder` and below it.
function(_wavetank_depend_on_all target folder)
  get_directory_property(is_excluded DIRECTORY "${folder}" EXCLUDE_FROM_ALL)
  if(is_excluded)
    return()
  endif()
  get_directory_property(others DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(other IN LISTS others)
    get_target_property(is_excluded ${other} EXCLUDE_FROM_ALL)
    if(NOT is_excluded)
      add_dependencies(${target} ${other})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _wavetank_depend_on_all(${target} "${child}")
  endforeach()
endfunction()

# wavetank_check_tests([NAME target] [OPTIONS option...] [CTEST_OPTIONS option...])
# The target, by default wavetank-check, builds the project and runs ctest under one `wavetank check`. All the tests'
# findings go to <target>.json, .sarif and .html in the top build folder.
function(wavetank_check_tests)
  cmake_parse_arguments(PARSE_ARGV 0 check "" NAME "OPTIONS;CTEST_OPTIONS")
  if(DEFINED check_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wavetank_check_tests: '${check_UNPARSED_ARGUMENTS}' must follow NAME, OPTIONS or CTEST_OPTIONS")
  endif()
  if(NOT check_NAME)
    set(check_NAME wavetank-check)
  endif()
  string(REPLACE % %% report "${CMAKE_BINARY_DIR}/${check_NAME}")
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    list(PREPEND check_CTEST_OPTIONS -C $<CONFIG>)
  endif()
  # It starts among the sources, since SARIF names files from there.
  add_custom_target(${check_NAME}
    COMMAND wavetank::wavetank check --report "${report}.json" --report "${report}.sarif" --report "${report}.html"
            ${check_OPTIONS} -- "${CMAKE_COMMAND}" -E chdir "${PROJECT_BINARY_DIR}"
            "${CMAKE_CTEST_COMMAND}" --output-on-failure --no-tests=error ${check_CTEST_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    COMMENT "Running the tests under wavetank check"
    USES_TERMINAL VERBATIM)
  # Put off until the project has declared all its targets.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${PROJECT_SOURCE_DIR}]==]
                            CALL _wavetank_depend_on_all ${check_NAME} [==[${PROJECT_SOURCE_DIR}]==])")
endfunction()
