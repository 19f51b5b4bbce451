# libamdhip64.so.<abi>. The ABIs differ under the same symbols, so each is a library of its own.
function(wavetank_hip_library abi)
  set(target wavetank_hip${abi})
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  wavetank_version_script("${script}" hip_)
  add_library(${target} SHARED
    advice.cpp allocation.cpp branches.cpp call.cpp capture.cpp context.cpp context_calls.cpp copies.cpp device.cpp
    errors.cpp event.cpp fills.cpp functions.cpp graph.cpp graph_calls.cpp graph_exec.cpp graph_node_calls.cpp
    graph_task.cpp halves.cpp ipc.cpp launch.cpp memory.cpp missing.cpp modules.cpp pointers.cpp pool.cpp properties.cpp
    region.cpp registry.cpp stream.cpp stream_calls.cpp)
  target_compile_definitions(${target} PRIVATE WAVETANK_HIP_ABI=${abi})
  target_link_libraries(${target} PRIVATE wavetank_core wavetank_support)
  # It is never unloaded, because queued callbacks and threads' data refer to its code.
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}" LINKER:--no-undefined-version
                                        LINKER:-z,defs LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME amdhip64
    SOVERSION ${abi}
    LIBRARY_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}"
    LINK_DEPENDS "${script}")
endfunction()

wavetank_hip_library(5)
