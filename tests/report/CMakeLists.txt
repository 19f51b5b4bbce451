find_package(nlohmann_json REQUIRED)

add_library(traced-plugin MODULE plugin.cpp)
target_compile_options(traced-plugin PRIVATE -g)

wavetank_unit_test(report_test SOURCES filters_test.cpp trace_test.cpp views_test.cpp
                   USES wavetank_report nlohmann_json::nlohmann_json)
set_source_files_properties(trace_test.cpp PROPERTIES COMPILE_OPTIONS -g1)
target_compile_definitions(report_test PRIVATE
  FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures" PLUGIN="$<TARGET_FILE:traced-plugin>")
add_dependencies(report_test traced-plugin)
