# FindHDF5 does not fall back from static libraries to shared ones, so it is told which kind comes first.
find_library(HDF5_FIRST_FOUND NAMES libhdf5_serial.a hdf5 NAMES_PER_DIR)
if(HDF5_FIRST_FOUND MATCHES "\\.a$")
  set(HDF5_USE_STATIC_LIBRARIES ON)
endif()
find_package(HDF5 REQUIRED COMPONENTS C CXX HL)
find_static_or_shared(YAML_CPP_LIBRARY libyaml-cpp.a yaml-cpp)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS *.cpp)
add_library(physim_io STATIC ${io_sources})
compile_by_folder(physim_io)
# Every user of the JSON library is among these, since its templates take longer to compile than most folders.
compile_as_cold_code(physim_io diff/*.cpp export/*.cpp tables/*.cpp text/*.cpp scenario/json_schema.cpp)
precompile(physim_io PRIVATE ${standard_headers} <filesystem> <fstream> <set> <unordered_map>)
target_include_directories(physim_io SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS})
target_link_libraries(physim_io PUBLIC physim_core fmt::fmt Threads::Threads)
target_link_libraries(physim_io PUBLIC ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES})
target_link_libraries(physim_io PRIVATE ${YAML_CPP_LIBRARY})
# Static HDF5 names libraries, such as curl, that only its unused drivers need.
target_link_options(physim_io INTERFACE LINKER:--as-needed)

# iconv is part of glibc, but where GNU libiconv is installed, its header is the one found.
find_package(Iconv REQUIRED)
target_link_libraries(physim_io PRIVATE Iconv::Iconv)

# assimp is loaded when a file needs it, by the name that the linker would have taken from it.
find_library(ASSIMP_LIBRARY libassimp.so REQUIRED)
find_path(ASSIMP_INCLUDE_DIR assimp/cimport.h REQUIRED)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${ASSIMP_LIBRARY} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
if(NOT headers MATCHES "SONAME +(libassimp\\.so\\.([0-9]+))\n")
  message(FATAL_ERROR "${ASSIMP_LIBRARY} has no SONAME of the form libassimp.so.N")
endif()
set(assimp_major ${CMAKE_MATCH_2})
set_source_files_properties(meshes/collada.cpp PROPERTIES COMPILE_DEFINITIONS PHYSIM_ASSIMP_LIBRARY="${CMAKE_MATCH_1}")
target_include_directories(physim_io SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIR})
target_link_libraries(physim_io PRIVATE ${CMAKE_DL_LIBS})

# Tables and exports.
find_static_or_shared(PUGIXML_LIBRARY libpugixml.a pugixml)
find_package(nlohmann_json REQUIRED)
find_package(Boost REQUIRED CONFIG)
target_link_libraries(physim_io PRIVATE ${PUGIXML_LIBRARY} Boost::headers physim_player)
target_link_libraries(physim_io PUBLIC nlohmann_json::nlohmann_json)

# Height fields.
find_static_or_shared(PNG_LIBRARY libpng.a png)
find_library(ZLIB_LIBRARY NAMES z REQUIRED)
target_link_libraries(physim_io PRIVATE ${PNG_LIBRARY} ${ZLIB_LIBRARY})
