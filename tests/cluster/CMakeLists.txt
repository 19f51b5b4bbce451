set(MPI_C_COMPILER mpicc.openmpi CACHE STRING "The tests use Open MPI's options")
find_package(MPI REQUIRED COMPONENTS C)
find_program(MPIRUN NAMES mpirun.openmpi mpirun REQUIRED)
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_flags)

wavetank_hip_program(devices SOURCE devices.hip FLAGS -O2 -g)
wavetank_hip_program(messages SOURCE messages.hip FLAGS -O2 -g -DOMPI_SKIP_MPICXX ${mpi_flags}
                     LIBRARIES -lmpi)
wavetank_hip_program(halo SOURCE "${PROJECT_SOURCE_DIR}/examples/halo.hip" FLAGS -O2 -g -DOMPI_SKIP_MPICXX ${mpi_flags}
                     LIBRARIES -lmpi)

wavetank_unit_test(cluster_test SOURCES devices_test.cpp mpi_test.cpp ranks_test.cpp USES wavetank_report)
target_compile_definitions(cluster_test PRIVATE MPIRUN="${MPIRUN}")
