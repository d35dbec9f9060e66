find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
pkg_check_modules(Sleef REQUIRED IMPORTED_TARGET sleef)

anyfire_layer(cpu anyfire_support TBB::tbb PkgConfig::Highway PkgConfig::Sleef)
anyfire_plugin(cpu)

# Highway's headers do all our work. Its library times the clock for milliseconds as it loads.
target_link_options(anyfire_cpu_plugin PRIVATE LINKER:--as-needed)

# Vector code is unusably slow unless optimised, and untyped tiles are read as many types.
file(GLOB kernels CONFIGURE_DEPENDS simd/*.cpp sort/*.cpp program/reduction.cpp)
set_source_files_properties(${kernels} PROPERTIES
  COMPILE_OPTIONS "-O3;-fwrapv;-fno-strict-aliasing;-fno-trapping-math;-fno-math-errno"
  COMPILE_DEFINITIONS NDEBUG)
