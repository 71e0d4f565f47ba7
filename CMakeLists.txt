cmake_minimum_required(VERSION 3.22)
project(physim VERSION 1.1.0 DESCRIPTION "Headless batch simulator of rigid bodies" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

option(PHYSIM_PROGRAM "Build the program, and not only the engine" ON)
option(PHYSIM_TESTS "Build the tests" OFF)
set(PHYSIM_SANITIZE "" CACHE STRING "Sanitizers for a Debug build by clang++, such as address,undefined")
if(PHYSIM_SANITIZE)
  include(tests/sanitizers.cmake)
endif()

# The same bits everywhere: a fused multiply-add rounds once where the source rounds twice, and Arm's
# char has no sign.
add_compile_options(-ffp-contract=off -fsigned-char -fno-math-errno -Wall -Wextra -Wno-missing-field-initializers)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)  # on Arm, notes on what g++ 10 changed

include(cmake/embed.cmake)
include(cmake/libraries.cmake)
include(cmake/unity.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(core)
if(PHYSIM_PROGRAM)
  add_subdirectory(player)
  add_subdirectory(io)
  add_subdirectory(run)
  add_subdirectory(cli)
  include(scripts/packaging/install.cmake)
endif()

if(PHYSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
