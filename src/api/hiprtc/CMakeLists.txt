# hiprtc's calls. A library that links to them defines WAVETANK_HIP_ABI.
add_library(wavetank_hiprtc_calls OBJECT call.cpp link.cpp link_inputs.cpp program.cpp)
target_sources(wavetank_hiprtc_calls INTERFACE release.cpp)
target_compile_options(wavetank_hiprtc_calls PRIVATE -O1)
target_link_libraries(wavetank_hiprtc_calls PUBLIC wavetank_core wavetank_clc)

# AMD's has no symbol versions.
foreach(abi 5 6 7)
  add_library(wavetank_hiprtc${abi} SHARED)
  target_compile_definitions(wavetank_hiprtc${abi} PRIVATE WAVETANK_HIP_ABI=${abi})
  target_link_libraries(wavetank_hiprtc${abi} PRIVATE wavetank_hiprtc_calls)
  target_link_options(wavetank_hiprtc${abi} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                      LINKER:-z,defs LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  set_target_properties(wavetank_hiprtc${abi} PROPERTIES
    OUTPUT_NAME hiprtc
    SUFFIX .so.${abi}
    LIBRARY_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}")
endforeach()
