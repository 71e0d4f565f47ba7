find_package(Catch2 REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC physim_core Catch2::Catch2WithMain fmt::fmt)
target_compile_options(test_support PUBLIC -O1)
target_compile_definitions(test_support PUBLIC CATCH_CONFIG_FAST_COMPILE PHYSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
compile_by_folder(test_support)
precompile(test_support PRIVATE ${standard_headers} <filesystem> <catch2/catch.hpp>)

# One program per folder of C++ tests: tests/unit/geometry becomes test_unit_geometry.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source ${test_sources})
  get_filename_component(folder ${source} DIRECTORY)
  string(REPLACE "/" "_" program "test_${folder}")
  if(NOT TARGET ${program})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE test_support)
    if(folder MATCHES "^unit/(io|run)")
      target_link_libraries(${program} PRIVATE physim_${CMAKE_MATCH_1})
    endif()
    add_test(NAME ${folder} COMMAND ${program})
    list(APPEND programs ${program})
  endif()
  target_sources(${program} PRIVATE ${source})
endforeach()
foreach(program ${programs})
  compile_by_folder(${program})
  precompile(${program} REUSE_FROM test_support)
endforeach()

# The yardsticks of bench/recording.py and bench/loading.py, which are linked to their libraries as physim is.
add_executable(bench_plain_hdf5 EXCLUDE_FROM_ALL bench/plain_hdf5.cpp)
target_link_libraries(bench_plain_hdf5 PRIVATE physim_io)
add_executable(bench_plain_yaml EXCLUDE_FROM_ALL bench/plain_yaml.cpp)
target_link_libraries(bench_plain_yaml PRIVATE ${YAML_CPP_LIBRARY})

# Every example against its `expect`, and against its golden if it has one.
add_test(NAME scenarios COMMAND physim test scenarios WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# One ctest entry per file of black-box tests, which drive the built program.
find_program(PHYSIM_PYTHON python3 HINTS /usr/bin NO_CACHE REQUIRED)
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${cli_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli/${name} COMMAND ${PHYSIM_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT "PHYSIM=${CMAKE_BINARY_DIR}/physim")
endforeach()
