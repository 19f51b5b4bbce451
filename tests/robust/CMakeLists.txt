wavetank_hip_program(librobust.so SOURCE programs/kernels.hip FLAGS -O2 -g -shared -fPIC -Wl,-soname,librobust.so)

function(robust_program name source)
  add_executable(${name} programs/${source}.cpp)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(${name} PRIVATE -O0 -g1 ${ARGN})
  target_link_libraries(${name} PRIVATE ${ARGN} "${CMAKE_CURRENT_BINARY_DIR}/librobust.so" ${AMD_HIP_LIBRARY})
  add_dependencies(${name} hip-librobust.so)
endfunction()

robust_program(mishaps mishaps)
robust_program(stress stress)
robust_program(stress-address stress -fsanitize=address)
robust_program(stress-thread stress -fsanitize=thread)
set_target_properties(stress-address stress-thread PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# The other interfaces, for ThreadSanitizer alone.
find_package(OpenCL REQUIRED)
set(interfaces hsa opencl)
set(libraries "${AMD_HSA_LIBRARY}" OpenCL::OpenCL)
foreach(interface library IN ZIP_LISTS interfaces libraries)
  add_executable(stress-${interface} programs/stress_${interface}.cpp)
  target_include_directories(stress-${interface} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_options(stress-${interface} PRIVATE -O0 -g1 -fsanitize=thread)
  target_link_libraries(stress-${interface} PRIVATE -fsanitize=thread ${library})
endforeach()
target_compile_definitions(stress-hsa PRIVATE KERNELS="${PROJECT_BINARY_DIR}/tests/hsa/kernels.co")
target_compile_definitions(stress-opencl PRIVATE SOURCES="${PROJECT_SOURCE_DIR}/tests/opencl")
add_dependencies(stress-hsa hsa-kernels)

# clang links its sanitizers into the program, where GCC's are libraries. The code is what GCC compiled.
find_program(NEWER_CLANG clang++-19 REQUIRED)
foreach(sanitizer address thread)
  set(program "${CMAKE_CURRENT_BINARY_DIR}/stress-${sanitizer}-clang")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${NEWER_CLANG}" -fsanitize=${sanitizer} $<TARGET_OBJECTS:stress-${sanitizer}> librobust.so
            ${AMD_HIP_LIBRARY} "-Wl,-rpath,$ORIGIN" -o "${program}"
    DEPENDS stress-${sanitizer}
    VERBATIM)
  list(APPEND clang_programs "${program}")
endforeach()
add_custom_target(stress-clang ALL DEPENDS ${clang_programs})

wavetank_unit_test(robust_test SOURCES cache_test.cpp process_test.cpp USES wavetank_support)
add_dependencies(robust_test mishaps stress stress-clang stress-hsa stress-opencl hip-scenarios hip-plugin.so)
