# Each program times AnyFire and then the library underneath, called directly, on the same work.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CpuLibraries QUIET IMPORTED_TARGET openblas fftw3f)
find_library(FFTWF_THREADS_LIBRARY fftw3f_threads)
if(CpuLibraries_FOUND AND FFTWF_THREADS_LIBRARY)
  add_executable(libraries_cpu_bench cases.cpp cpu.cpp)
  target_link_libraries(libraries_cpu_bench PRIVATE af benchmark::benchmark
                        ${FFTWF_THREADS_LIBRARY} PkgConfig::CpuLibraries)
  add_dependencies(libraries_cpu_bench anyfire_plugins)
endif()

find_package(CUDAToolkit 12 QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cufft AND TARGET CUDA::cusolver AND TARGET CUDA::cusparse)
  add_executable(libraries_cuda_bench cases.cpp cuda.cpp)
  target_link_libraries(libraries_cuda_bench PRIVATE af benchmark::benchmark
                        CUDA::cudart CUDA::cublas CUDA::cufft CUDA::cusolver CUDA::cusparse)
  add_dependencies(libraries_cuda_bench anyfire_plugins)
endif()
