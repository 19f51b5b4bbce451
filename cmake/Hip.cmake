# Builds programs as a user would, with Debian's hipcc and AMD's libraries.

find_program(HIPCC hipcc REQUIRED)
# hipcc's own choice of linker may be too old for -fgpu-rdc and code object v5.
find_program(HIPCC_LLD ld.lld PATHS /usr/lib/llvm-15/bin NO_DEFAULT_PATH REQUIRED)
cmake_path(GET HIPCC_LLD PARENT_PATH HIPCC_TOOLS)

find_library(AMD_HIP_LIBRARY amdhip64 REQUIRED)
find_library(ROCRAND_LIBRARY rocrand REQUIRED)
find_library(ROCSPARSE_LIBRARY rocsparse REQUIRED)

# hipcc's clang is older than gfx942. A newer one builds for it, given a name for gfx940's device library.
function(wavetank_newer_hip_compiler result)
  find_program(NEWER_CLANG clang++-19 REQUIRED)
  find_path(DEVICE_LIBRARIES ockl.bc PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode" REQUIRED)
  set(folder "${PROJECT_BINARY_DIR}/device-libraries")
  file(MAKE_DIRECTORY "${folder}")
  file(GLOB libraries RELATIVE "${DEVICE_LIBRARIES}" "${DEVICE_LIBRARIES}/*.bc")
  file(CREATE_LINK "${DEVICE_LIBRARIES}/oclc_isa_version_940.bc" "${folder}/oclc_isa_version_942.bc" SYMBOLIC)
  foreach(library IN LISTS libraries)
    file(CREATE_LINK "${DEVICE_LIBRARIES}/${library}" "${folder}/${library}" SYMBOLIC)
  endforeach()
  set(${result} "${NEWER_CLANG}" -x hip --rocm-path=/usr --hip-version=5.2.21153
      "--rocm-device-lib-path=${folder}" -mcode-object-version=4 --hip-link -Qunused-arguments PARENT_SCOPE)
endfunction()

# The command that builds against HIP 6 or 7, and the flags that link to it.
function(wavetank_compat_compiler abi compiler libraries)
  set(release 19)
  if(abi EQUAL 7)
    set(release 22)
  endif()
  find_program(CLANG_FOR_HIP${abi} clang++-${release} REQUIRED)
  set(root "${WAVETANK_HIP${abi}_ROOT}")
  # Without -isystem, the headers in /usr/include would win.
  set(${compiler} "${CLANG_FOR_HIP${abi}}" -x hip "--rocm-path=${root}" -isystem "${root}/include"
      "--rocm-device-lib-path=${root}/amdgcn/bitcode" -Qunused-arguments PARENT_SCOPE)
  set(${libraries} ${${libraries}} "-L${root}/lib/${CMAKE_LIBRARY_ARCHITECTURE}" -lamdhip64 -fuse-ld=lld
      -Wl,--allow-shlib-undefined PARENT_SCOPE)
endfunction()

# Builds SOURCE with hipcc into ${CMAKE_CURRENT_BINARY_DIR}/<name>, for GPUS (default gfx90a). With ABI 6 or 7 it is
# built against that HIP instead. Then, or with ON_REQUEST, it is not part of `all`.
function(wavetank_hip_program name)
  cmake_parse_arguments(PARSE_ARGV 1 hip ON_REQUEST "SOURCE;ABI" "GPUS;FLAGS;LIBRARIES;DEPENDS")
  if(NOT hip_GPUS)
    set(hip_GPUS gfx90a)
  endif()
  set(compiler "${HIPCC}" "-B${HIPCC_TOOLS}")
  if(hip_ABI)
    wavetank_compat_compiler(${hip_ABI} compiler hip_LIBRARIES)
  elseif(hip_GPUS MATCHES "gfx942|generic")
    wavetank_newer_hip_compiler(compiler)
  endif()
  list(TRANSFORM hip_GPUS PREPEND --offload-arch=)
  cmake_path(ABSOLUTE_PATH hip_SOURCE)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND ${compiler} ${hip_GPUS} -std=c++17 "-I${PROJECT_SOURCE_DIR}/tests" ${hip_FLAGS}
            -MD -MF "${output}.d" -MT "${output}" "${hip_SOURCE}" -o "${output}" ${hip_LIBRARIES}
    DEPENDS "${hip_SOURCE}" ${hip_DEPENDS}
    DEPFILE "${output}.d"
    COMMENT "Building HIP program ${name}"
    VERBATIM)
  string(REPLACE / - target "hip-${name}")
  if(hip_ABI OR hip_ON_REQUEST)
    add_custom_target(${target} DEPENDS "${output}")
    return()
  endif()
  add_custom_target(${target} ALL DEPENDS "${output}")
  # The programs that wavetank can run, for the tests of the translation to PTX.
  if(hip_GPUS MATCHES "gfx90a(;|$|:xnack-)" AND NOT name MATCHES "\\.pch$"
     AND NOT "-mcode-object-version=3" IN_LIST hip_FLAGS)
    set_property(GLOBAL APPEND PROPERTY WAVETANK_GFX90A_PROGRAMS "${output}")
  endif()
endfunction()
