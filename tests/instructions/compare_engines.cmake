# cmake -DWAVETANK=... -DCACHE=... -DROWS=... -P compare_engines.cmake
# An approximate instruction may be off by a little, but by the same on each engine: `auto` mixes them.

foreach(engine interp cpu)
  execute_process(COMMAND "${WAVETANK}" run --engine ${engine} --cache-dir "${CACHE}" -- "${ROWS}" --digests
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" ${engine} "${text}")
endforeach()

if(NOT interp)
  message(FATAL_ERROR "no digests were printed")
endif()
foreach(interpreted compiled IN ZIP_LISTS interp cpu)
  if(NOT interpreted STREQUAL compiled)
    message(SEND_ERROR "interp: ${interpreted}\ncpu:    ${compiled}")
  endif()
endforeach()
