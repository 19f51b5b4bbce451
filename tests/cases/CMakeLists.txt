# Each program in cases/ is clean, or holds bugs that -DFIXED removes. Comments in it say what to expect:
#   // expect: KIND...   each of these is reported; or `clean`
#   // BUG               this line is a location of one of those findings
#   // allow: KIND...    other errors that follow from the bug
#   // options: ...      more options for `wavetank check`
# A clean or fixed program must print PASS, and give no finding.

find_package(nlohmann_json REQUIRED)
add_executable(run_case run_case.cpp)
target_compile_options(run_case PRIVATE -O0)
target_link_libraries(run_case PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

# Parsing HIP's headers takes two thirds of a build, so it is done once for each level and side. Sets
# `<level>_flags` and `<level>_headers` to what a program then needs.
function(precompile_hip_runtime level)
  set(flags -${level} -g -w)
  set(users_flags ${flags})
  foreach(side host device)
    set(header "${CMAKE_CURRENT_BINARY_DIR}/${side}-${level}.hip")
    file(CONFIGURE OUTPUT "${header}" CONTENT "#include <hip/hip_runtime.h>\n")
    wavetank_hip_program(${side}-${level}.hip.pch SOURCE "${header}"
      FLAGS ${flags} --cuda-${side}-only -S -Xclang -emit-pch -fpch-instantiate-templates)
    list(APPEND users_flags -Xarch_${side} "-include${header}")
    list(APPEND headers hip-${side}-${level}.hip.pch "${header}.pch")
  endforeach()
  set(${level}_flags ${users_flags} PARENT_SCOPE)
  set(${level}_headers ${headers} PARENT_SCOPE)
endfunction()
precompile_hip_runtime(O0)
precompile_hip_runtime(O2)

# These free memory without waiting for its use. To see that takes a launch's footprint, which a card lacks.
set(unseen_on_card async-free-on-other-stream frees-that-do-not-wait)

file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cases/*.hip")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(STRINGS "${source}" clean REGEX "^// expect: clean")
  set(builds fixed)
  if(NOT clean)
    list(APPEND builds bug)
  endif()
  add_custom_target(case-${stem} DEPENDS run_case)
  set(programs "")
  foreach(build IN LISTS builds)
    set(macros -UFIXED)
    if(build STREQUAL "fixed")
      set(macros -DFIXED)
    endif()
    foreach(level O0 O2)
      wavetank_hip_program(${stem}-${build}-${level} SOURCE "${source}" DEPENDS ${${level}_headers}
        FLAGS ${${level}_flags} ${macros} "-I${PROJECT_SOURCE_DIR}/include")
      add_dependencies(case-${stem} hip-${stem}-${build}-${level})
      list(APPEND programs "${CMAKE_CURRENT_BINARY_DIR}/${stem}-${build}-${level}")
    endforeach()
  endforeach()
  set(arguments "${WAVETANK_COMMAND}" "${CMAKE_CURRENT_BINARY_DIR}" "${source}")
  set(only "")
  if(stem IN_LIST unseen_on_card)
    set(only fixed-)
  endif()
  # The driver takes seconds over -O0 code, so those runs go side by side.
  foreach(runs O2 O0.run O0.check)
    wavetank_card_test(cases.${stem}.${runs} FILES ${programs}
      COMMAND $<TARGET_FILE:run_case> --card ${arguments} ${only}${runs})
  endforeach()
  add_test(NAME cases.${stem} COMMAND run_case ${arguments})
  set_tests_properties(cases.${stem} PROPERTIES TIMEOUT 600 ENVIRONMENT "WAVETANK_CACHE_DIR=${WAVETANK_TEST_CACHE}")
endforeach()
