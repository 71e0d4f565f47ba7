pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
find_static_or_shared(QHULL_LIBRARY qhullstatic_r qhull_r)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE avx2_sources CONFIGURE_DEPENDS *_avx2.cpp)
set(intrinsics <immintrin.h>)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(REMOVE_ITEM core_sources ${avx2_sources})
  set(intrinsics <arm_neon.h>)
endif()
add_library(physim_core STATIC ${core_sources})
target_include_directories(physim_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(physim_core PRIVATE PkgConfig::SLEEF ${QHULL_LIBRARY} Threads::Threads fmt::fmt)

compile_by_folder(physim_core)
precompile(physim_core PRIVATE ${standard_headers} ${intrinsics})

# Only these files may hold AVX2 code, which runs after a check of the processor. They must not enable FMA.
set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS -mavx2)
compile_alone(${avx2_sources})

# Each set of kernels is as much work as a folder, and in a unit of its own it is inlined just as the others are.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernels_*.cpp)
compile_alone(${kernel_sources})

set_source_files_properties(simulation/version.cpp PROPERTIES COMPILE_DEFINITIONS PHYSIM_VERSION="${PROJECT_VERSION}")

# Packing two thirds of a Vec3 into a register costs more in stalled loads than it saves. Blocks of six do gain.
target_compile_options(physim_core PRIVATE -fno-tree-slp-vectorize)
set(block_sources math/block_cholesky.cpp solvers/newton/newton.cpp)
set_source_files_properties(${block_sources} PROPERTIES COMPILE_OPTIONS -ftree-slp-vectorize)
set_source_files_properties(math/block_lu.cpp PROPERTIES COMPILE_OPTIONS -O3)  # its loops have no fixed length
compile_alone(${block_sources} math/block_lu.cpp)

# Qhull's header defines macros with everyday names.
set_source_files_properties(geometry/hull.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
