# libdw, zlib and zstd are loaded with dlopen when they are first needed, so only their headers are used here.
find_path(LIBDW_INCLUDE_DIR elfutils/libdw.h REQUIRED)

wavetank_layer(isa
  SOURCES bundle.cpp code_object.cpp compression.cpp elf_file.cpp metadata.cpp msgpack.cpp relocate.cpp
          source_lines.cpp target.cpp decode.cpp disassemble.cpp opcode.cpp opcodes_graphics.cpp
          opcodes_matrix.cpp opcodes_memory.cpp opcodes_scalar.cpp opcodes_vector.cpp
  USES wavetank_support)
target_include_directories(wavetank_isa SYSTEM PRIVATE "${LIBDW_INCLUDE_DIR}")
