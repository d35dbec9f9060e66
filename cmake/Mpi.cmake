# Programs that use anyfire/mpi.hpp. MPI is optional, and nothing that is installed links it.
find_package(MPI 3 COMPONENTS C)

# anyfire_use_mpi(<target> <launcher>) links MPI, and sets <launcher> to the command that starts a
# program as three ranks on this machine.
function(anyfire_use_mpi target launcher)
  target_link_libraries(${target} PRIVATE MPI::MPI_C)
  target_compile_definitions(${target} PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
  # Open MPI otherwise refuses small machines, and containers whose user is root.
  set(${launcher}
    env OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 PARENT_SCOPE)
endfunction()
