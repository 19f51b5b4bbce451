find_package(nlohmann_json REQUIRED)

wavetank_layer(report
  SOURCES atomic_calls.cpp baseline.cpp excerpts.cpp files.cpp finding.cpp html.cpp images.cpp journal.cpp
          json.cpp kind.cpp locked_file.cpp policy.cpp ranks.cpp sarif.cpp session.cpp sink.cpp stacks.cpp
          suppressions.cpp text.cpp timeline_file.cpp trace.cpp
  USES wavetank_isa)
target_link_libraries(wavetank_report PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(sarif.cpp PROPERTIES COMPILE_DEFINITIONS WAVETANK_VERSION="${PROJECT_VERSION}")
# The JSON library takes long to optimise, and none of this is hot.
set_source_files_properties(html.cpp json.cpp sarif.cpp PROPERTIES COMPILE_OPTIONS -O1)

include(page/Embed.cmake)
wavetank_embed_page("${CMAKE_CURRENT_BINARY_DIR}/page.inc")
set_source_files_properties(html.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
