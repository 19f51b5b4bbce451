# All that the libraries share. What differs between ABIs is decided by `kRules` as they run.
add_library(wavetank_hip_calls OBJECT
  advice.cpp allocation.cpp batch_copies.cpp branches.cpp call.cpp capture.cpp context.cpp context_calls.cpp
  cooperative.cpp copies.cpp device.cpp errors.cpp event.cpp fills.cpp functions.cpp graph.cpp graph_calls.cpp
  graph_drawing.cpp graph_exec.cpp graph_later_calls.cpp graph_memory.cpp graph_node_calls.cpp graph_task.cpp
  halves.cpp ipc.cpp launch.cpp lookup.cpp memory.cpp missing.cpp modules.cpp older.cpp physical_memory.cpp
  pointers.cpp pool.cpp properties.cpp region.cpp registry.cpp stream.cpp stream_calls.cpp stream_values.cpp
  texture.cpp texture_references.cpp user_objects.cpp virtual_memory.cpp)
target_link_libraries(wavetank_hip_calls PUBLIC wavetank_core wavetank_support)
# Their headers cost more than they do, so they are compiled in batches, and their private names must not clash.
set_target_properties(wavetank_hip_calls PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")

# libamdhip64.so.<abi>. The ABIs differ under the same symbols, so each is a library of its own.
function(wavetank_hip_library abi)
  set(target wavetank_hip${abi})
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  wavetank_version_script("${script}" hip_ ${abi})
  add_library(${target} SHARED rules.cpp)
  target_compile_definitions(${target} PRIVATE WAVETANK_HIP_ABI=${abi})
  target_link_libraries(${target} PRIVATE wavetank_hip_calls $<$<VERSION_LESS:${abi},7>:wavetank_hiprtc_calls>)
  # It is never unloaded, because queued callbacks and threads' data refer to its code.
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}" LINKER:--no-undefined-version
                                        LINKER:-z,defs LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME amdhip64
    LIBRARY_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}"
    LINK_DEPENDS "${script}")
endfunction()

foreach(abi 5 6 7)
  wavetank_hip_library(${abi})
endforeach()
# Only one of them can have the link libamdhip64.so.
set_target_properties(wavetank_hip5 PROPERTIES SOVERSION 5)
set_target_properties(wavetank_hip6 PROPERTIES SUFFIX .so.6)
set_target_properties(wavetank_hip7 PROPERTIES SUFFIX .so.7)
