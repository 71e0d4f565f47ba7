# Linked statically where Debian allows it: every shared library adds start-up time to each run of a sweep.
set(HDF5_USE_STATIC_LIBRARIES ON)
find_package(HDF5 REQUIRED COMPONENTS C CXX HL)
find_library(YAML_CPP_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS *.cpp)
add_library(physim_io STATIC ${io_sources})
compile_by_folder(physim_io)
# Every user of the JSON library is among these, since its templates take longer to compile than most folders.
compile_as_cold_code(physim_io diff/*.cpp export/*.cpp tables/*.cpp text/*.cpp scenario/json_schema.cpp)
precompile(physim_io PRIVATE ${standard_headers} <filesystem> <fstream> <set> <unordered_map>)
target_include_directories(physim_io SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS})
target_link_libraries(physim_io PUBLIC physim_core fmt::fmt Threads::Threads)
target_link_libraries(physim_io PRIVATE ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} ${YAML_CPP_LIBRARY})
# Static HDF5 names libraries, such as curl, that only its unused drivers need.
target_link_options(physim_io INTERFACE LINKER:--as-needed)

# assimp is loaded when a file needs it.
pkg_check_modules(ASSIMP REQUIRED assimp)
string(REGEX MATCH "^[0-9]+" assimp_major ${ASSIMP_VERSION})
set_source_files_properties(meshes/collada.cpp
                            PROPERTIES COMPILE_DEFINITIONS PHYSIM_ASSIMP_LIBRARY="libassimp.so.${assimp_major}")
target_include_directories(physim_io SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIRS})
target_link_libraries(physim_io PRIVATE ${CMAKE_DL_LIBS})

# Tables and exports.
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost REQUIRED CONFIG)
target_link_libraries(physim_io PRIVATE ${PUGIXML_LIBRARY} Boost::headers physim_player)
target_link_libraries(physim_io PUBLIC nlohmann_json::nlohmann_json)

# Height fields.
find_library(PNG_LIBRARY NAMES libpng.a png REQUIRED)
find_library(ZLIB_LIBRARY NAMES z REQUIRED)
target_link_libraries(physim_io PRIVATE ${PNG_LIBRARY} ${ZLIB_LIBRARY})
