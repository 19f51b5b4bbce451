find_package(nlohmann_json REQUIRED)

foreach(abi 5 6 7 8)
  add_library(decoy-${abi} SHARED decoy.cpp)
  set_target_properties(decoy-${abi} PROPERTIES OUTPUT_NAME amdhip64 SOVERSION ${abi} LIBRARY_OUTPUT_DIRECTORY decoy-${abi})
  target_link_options(decoy-${abi} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/decoy.map")
endforeach()

function(probe name)
  cmake_parse_arguments(PARSE_ARGV 1 probe "" "SOURCE" "LINK;FLAGS")
  add_executable(${name} ${probe_SOURCE})
  target_compile_options(${name} PRIVATE ${probe_FLAGS})
  target_link_libraries(${name} PRIVATE ${probe_FLAGS} ${probe_LINK})
endfunction()

set(rpath -Wl,--disable-new-dtags)
set(runpath -Wl,--enable-new-dtags)
foreach(tag rpath runpath)
  probe(linked-${tag} SOURCE linked_probe.cpp LINK ${${tag}} decoy-5)
  probe(dlopen-${tag} SOURCE dlopen_probe.cpp LINK ${${tag}})
  set_target_properties(dlopen-${tag} PROPERTIES BUILD_RPATH "${CMAKE_CURRENT_BINARY_DIR}/decoy-5")
endforeach()
foreach(sanitizer address leak thread)
  probe(linked-${sanitizer} SOURCE linked_probe.cpp LINK ${rpath} decoy-5 FLAGS -fsanitize=${sanitizer})
endforeach()
probe(linked-installed SOURCE linked_probe.cpp LINK ${AMD_HIP_LIBRARY})
probe(linked-6 SOURCE linked_probe.cpp LINK decoy-6)
probe(linked-7 SOURCE linked_probe.cpp LINK decoy-7)
probe(linked-8 SOURCE linked_probe.cpp LINK decoy-8)
probe(dlopen-origin-7 SOURCE dlopen_probe.cpp LINK ${runpath})
set_target_properties(dlopen-origin-7 PROPERTIES BUILD_RPATH "${CMAKE_CURRENT_BINARY_DIR}/decoy-7")
probe(small-stack SOURCE small_stack.cpp LINK Threads::Threads)

add_library(large-tls SHARED large_tls.cpp)
probe(linked-large-tls SOURCE linked_probe.cpp LINK -Wl,--no-as-needed large-tls decoy-5)

# As a Python extension does, this finds HIP by its own RPATH after the program has started.
add_library(plugin MODULE linked_probe.cpp)
target_link_libraries(plugin PRIVATE ${rpath} decoy-5)

wavetank_hip_program(kernels SOURCE kernels.hip GPUS gfx90a gfx1030 FLAGS -O2)
wavetank_hip_program(kernels-gfx1030 SOURCE kernels.hip GPUS gfx1030 FLAGS -O2 --genco)
wavetank_hip_program(mandelbrot SOURCE "${PROJECT_SOURCE_DIR}/examples/mandelbrot.hip" FLAGS -O2)
wavetank_run_test(examples.mandelbrot COMMAND "${CMAKE_CURRENT_BINARY_DIR}/mandelbrot" ENGINES interp cpu auto)

wavetank_hip_program(traced-O0 SOURCE traced.hip FLAGS -O0 -g)
wavetank_hip_program(traced-O2 SOURCE traced.hip FLAGS -O2 -g)
wavetank_hip_program(traced-plain SOURCE traced.hip FLAGS -O2)
wavetank_hip_program(pictured SOURCE pictured.hip FLAGS -O1 -g -fdebug-compilation-dir=${CMAKE_CURRENT_BINARY_DIR})
# The program says that its source is in this folder.
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/<img src=x onerror=alert(1)>" SYMBOLIC)
probe(emitter SOURCE emitter.cpp LINK wavetank_report FLAGS -O0 -g1)

wavetank_unit_test(cli_test SOURCES check_test.cpp command_test.cpp inspect_test.cpp search_test.cpp
                                    terminal_test.cpp timeline_test.cpp
                   USES wavetank_report nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE
  VERSION="${PROJECT_VERSION}"
  TRACED_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/traced.hip"
  ROCRAND_LIBRARY="${ROCRAND_LIBRARY}" ROCSPARSE_LIBRARY="${ROCSPARSE_LIBRARY}")

add_executable(page_test page_test.cpp)
target_include_directories(page_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_compile_options(page_test PRIVATE -O0)
target_compile_definitions(page_test PRIVATE STORED_REPORT="${PROJECT_SOURCE_DIR}/tests/report/fixtures/version-1.json")
target_link_libraries(page_test PRIVATE wavetank_report nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
add_test(NAME page COMMAND page_test)
set_tests_properties(page PROPERTIES TIMEOUT 300)
