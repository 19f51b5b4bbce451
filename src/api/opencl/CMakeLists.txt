find_path(OPENCL_HEADERS CL/cl_icd.h REQUIRED)

set(script "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
wavetank_version_script("${script}" OPENCL_)

# It is both a driver for loaders, and a stand-in for the loader itself, whose name and symbols it has.
add_library(wavetank-opencl MODULE
  buffer.cpp builds.cpp call.cpp context.cpp device.cpp event.cpp findings.cpp icd.cpp job.cpp kernel.cpp lanes.cpp
  launch.cpp maps.cpp markers.cpp missing.cpp object.cpp platform.cpp program.cpp queue.cpp request.cpp storage.cpp
  transfers.cpp)
target_compile_definitions(wavetank-opencl PRIVATE WAVETANK_VERSION="${PROJECT_VERSION}")
target_include_directories(wavetank-opencl SYSTEM PRIVATE "${OPENCL_HEADERS}")
target_link_libraries(wavetank-opencl PRIVATE wavetank_core wavetank_clc wavetank_support)
# It is never unloaded, because queued callbacks refer to its code.
target_link_options(wavetank-opencl PRIVATE "LINKER:--version-script=${script}" LINKER:--no-undefined-version
                    LINKER:-soname,libOpenCL.so.1 LINKER:-z,defs LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(wavetank-opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}" LINK_DEPENDS "${script}")

# For loaders that are linked into a program. The redirector finds the library, so the folder can be moved.
file(CONFIGURE OUTPUT "${WAVETANK_LIB_DIR}/opencl-vendors/wavetank.icd" CONTENT "libwavetank-opencl.so\n")
