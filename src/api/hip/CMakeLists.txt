# Writes the linker's version script for exports.def. Each node inherits from the one before.
function(wavetank_hip_version_script output)
  set(list "${CMAKE_CURRENT_SOURCE_DIR}/exports.def")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list}")
  file(STRINGS "${list}" rows REGEX "^[A-Z_]+\\(")
  set(script "")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "\\(([A-Za-z0-9_]+), ([0-9.]+)" ignored "${row}")
    list(APPEND nodes ${CMAKE_MATCH_2})
    string(APPEND symbols_${CMAKE_MATCH_2} "    ${CMAKE_MATCH_1};\n")
  endforeach()
  list(REMOVE_DUPLICATES nodes)
  list(SORT nodes COMPARE NATURAL)
  foreach(node IN LISTS nodes)
    string(APPEND script "hip_${node} {\n  global:\n${symbols_${node}}  local:\n    *;\n} ${previous};\n")
    set(previous hip_${node})
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "${script}")
endfunction()

# libamdhip64.so.<abi>. The ABIs differ under the same symbols, so each is a library of its own.
function(wavetank_hip_library abi)
  set(target wavetank_hip${abi})
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  wavetank_hip_version_script("${script}")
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
