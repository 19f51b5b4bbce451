find_path(HSA_HEADERS hsa_ext_amd.h PATH_SUFFIXES hsa REQUIRED)

add_library(wavetank_hsa SHARED
  agents.cpp call.cpp copies.cpp executable.cpp executable_calls.cpp isa.cpp loader.cpp locks.cpp
  memory.cpp missing.cpp packets.cpp pools.cpp queue.cpp queue_calls.cpp ring.cpp service.cpp signal_calls.cpp
  signals.cpp system.cpp)
# Its files cost less than their headers, so their private names must not clash.
set_target_properties(wavetank_hsa PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
target_compile_definitions(wavetank_hsa PRIVATE WAVETANK_VERSION="${PROJECT_VERSION}")
target_include_directories(wavetank_hsa SYSTEM PRIVATE "${HSA_HEADERS}")
target_link_libraries(wavetank_hsa PRIVATE wavetank_core wavetank_isa wavetank_support)
# It is never unloaded, because its thread and queued commands refer to its code.
target_link_options(wavetank_hsa PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                         LINKER:-z,defs LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(wavetank_hsa PROPERTIES
  OUTPUT_NAME hsa-runtime64
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
