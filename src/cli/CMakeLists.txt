find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(wavetank-redirect MODULE redirect/audit.cpp redirect/builtins.cpp redirect/freestanding.cpp
                                     redirect/hip_abi.cpp redirect/library_file.cpp redirect/static_tls.cpp)
target_include_directories(wavetank-redirect PRIVATE "${PROJECT_SOURCE_DIR}/src")
# It links to nothing, so nothing may call into a run-time library.
target_compile_options(wavetank-redirect PRIVATE -O2 -fno-builtin -fno-exceptions -fno-stack-protector
                                                 -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(wavetank-redirect PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,defs
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/redirect/exports.map")
set_target_properties(wavetank-redirect PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}")

add_executable(wavetank_cli completions.cpp doctor.cpp emit_ptx.cpp inspect.cpp main.cpp man_page.cpp reduce.cpp
                            report.cpp run.cpp supervise.cpp survey.cpp)
target_compile_definitions(wavetank_cli PRIVATE WAVETANK_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavetank_cli PRIVATE wavetank_reduce wavetank_report wavetank_cuda wavetank_engine wavetank_lift wavetank_ptx CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(wavetank_cli PROPERTIES OUTPUT_NAME wavetank RUNTIME_OUTPUT_DIRECTORY "${WAVETANK_BIN_DIR}")
add_dependencies(wavetank_cli wavetank-redirect)

# The man page and the completions, in the places that they have beneath an installation's share/.
set(generated man bash zsh fish)
set(places man/man1/wavetank.1 bash-completion/completions/wavetank zsh/site-functions/_wavetank
           fish/vendor_completions.d/wavetank.fish)
list(TRANSFORM places PREPEND "${PROJECT_BINARY_DIR}/share/")
foreach(what place IN ZIP_LISTS generated places)
  cmake_path(GET place PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${place}" COMMAND wavetank_cli generate ${what} > "${place}" DEPENDS wavetank_cli VERBATIM)
endforeach()
add_custom_target(wavetank-share ALL DEPENDS ${places})
