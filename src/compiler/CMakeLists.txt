find_program(LLVM_CONFIG NAMES llvm-config-19 REQUIRED)
option(WAVETANK_STATIC_LLVM "Link LLVM into the compiler process, as the tarball does" OFF)
set(linking --link-shared)
if(WAVETANK_STATIC_LLVM)
  set(linking --link-static)
endif()
foreach(query includedir libfiles system-libs)
  execute_process(COMMAND "${LLVM_CONFIG}" ${linking} --${query} OUTPUT_VARIABLE llvm_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
# Debian names a link in its -dev package. With that in RUNPATH, dpkg-shlibdeps finds libllvm19 only now and then.
if(NOT WAVETANK_STATIC_LLVM)
  file(REAL_PATH "${llvm_libfiles}" llvm_libfiles)
endif()
separate_arguments(llvm_libraries UNIX_COMMAND "${llvm_libfiles} ${llvm_system-libs}")
# Only for Windows manifests.
list(REMOVE_ITEM llvm_libraries -lxml2)

# Planning needs no LLVM, so it builds quickly and tests can link it.
wavetank_layer(plan
  SOURCES copies.cpp denormals.cpp forms.cpp frame.cpp lane_patterns.cpp partial_words.cpp plan.cpp regions.cpp segments.cpp
          windows.cpp
  USES wavetank_engine)

# The only target that sees LLVM.
add_executable(wavetank-compiler
  accesses.cpp arithmetic.cpp backend.cpp entry.cpp function_code.cpp link.cpp main.cpp nodes.cpp region_code.cpp
  transfers.cpp values.cpp)
target_include_directories(wavetank-compiler SYSTEM PRIVATE "${llvm_includedir}")
target_link_libraries(wavetank-compiler PRIVATE wavetank_plan ${llvm_libraries})
# Its time is spent inside LLVM.
target_compile_options(wavetank-compiler PRIVATE -O1)
set_target_properties(wavetank-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}")
