find_package(nlohmann_json REQUIRED)

add_executable(wavetank-guard isolation/guard_main.cpp)
target_include_directories(wavetank-guard PRIVATE "${PROJECT_SOURCE_DIR}/src")
set_target_properties(wavetank-guard PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}")

# Runs clang apart from the program, whatever the language.
wavetank_layer(isolation
  SOURCES isolation/bundle.cpp isolation/crash.cpp isolation/includes.cpp isolation/process.cpp
          isolation/scratch.cpp isolation/steps.cpp isolation/toolchain.cpp
  USES wavetank_support)
target_link_libraries(wavetank_isolation PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(wavetank_isolation wavetank-guard)

wavetank_layer(clc
  SOURCES build.cpp build_cache.cpp build_options.cpp builder.cpp fields.cpp module.cpp opencl_recipe.cpp
          recipe.cpp hip/build.cpp hip/installation.cpp hip/recipe.cpp
  USES wavetank_isolation wavetank_isa)

wavetank_layer(reduce
  SOURCES reduce/judge.cpp reduce/paste.cpp reduce/reduce.cpp reduce/reducers.cpp reduce/trial.cpp
          reduce/ways_round.cpp
  USES wavetank_clc)

# Their time is spent waiting for clang.
foreach(target wavetank_isolation wavetank_clc wavetank_reduce)
  target_compile_options(${target} PRIVATE -O1)
endforeach()
