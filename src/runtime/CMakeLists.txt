wavetank_layer(runtime
  SOURCES any_order.cpp driver_probe.cpp lanes.cpp signal.cpp signal_deadlock.cpp
          arena.cpp call_checks.cpp device.cpp dispatch.cpp execute.cpp fault.cpp findings.cpp forks.cpp futex.cpp gpu.cpp
          gpu_choice.cpp
          host_memory.cpp hostcall.cpp image_blocks.cpp kernel.cpp memory.cpp memory_checks.cpp module.cpp printf_format.cpp queue.cpp runtime.cpp
          shutdown.cpp stats.cpp transfer.cpp workers.cpp
          host_wait.cpp ordering.cpp printf_buffer.cpp printf_records.cpp progress.cpp scheduler.cpp
          cpu_backend.cpp launch_abi.cpp pages.cpp sharing.cpp storage.cpp visible_devices.cpp
          timeline.cpp timeline_labels.cpp
          card/bounds.cpp card/card.cpp card/card_backend.cpp card/card_fault.cpp card/card_pages.cpp
          card/card_storage.cpp card/card_stream.cpp card/card_transfer.cpp card/flights.cpp card/host_poller.cpp
          card/kernel_cache.cpp card/launcher.cpp card/translation_file.cpp card/variant.cpp
  USES wavetank_cuda wavetank_ptx wavetank_check wavetank_engine wavetank_lift wavetank_ir wavetank_isa wavetank_support)

# libwavetank.so, the one copy of the core that the API libraries in a process share. It is never unloaded,
# because its threads outlive any `dlclose`.
add_library(wavetank_core SHARED $<TARGET_OBJECTS:wavetank_runtime> $<TARGET_OBJECTS:wavetank_report>)
target_link_libraries(wavetank_core PRIVATE wavetank_runtime)
target_include_directories(wavetank_core INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_link_options(wavetank_core PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(wavetank_core PROPERTIES
  OUTPUT_NAME wavetank
  LIBRARY_OUTPUT_DIRECTORY "${WAVETANK_LIB_DIR}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
