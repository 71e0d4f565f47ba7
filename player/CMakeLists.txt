# The program carries the player, with three.js in it, so that an exported page needs no other file and no network.
find_path(THREE_DIR examples/js/controls/OrbitControls.js PATHS ${CMAKE_PREFIX_PATH} /usr
          PATH_SUFFIXES share/threejs share/javascript/three REQUIRED
          DOC "three.js, as Debian's libjs-three or conda-forge's three.js installs it")
set(libraries ${THREE_DIR}/build/three.min.js ${THREE_DIR}/examples/js/controls/OrbitControls.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html player.css ${libraries})

set(three "")
foreach(library ${libraries})
  file(READ ${library} text)
  string(APPEND three "${text}\n")
endforeach()
file(READ player.css style)
file(READ page.html page)
string(REPLACE "<link rel=\"stylesheet\" href=\"player.css\">" "<style>\n${style}</style>" page "${page}")
string(REPLACE "<script src=\"three.js\"></script>" "<script>\n${three}</script>" page "${page}")
string(FIND "${page}" "<script type=\"module\">" place)
string(SUBSTRING "${page}" 0 ${place} page_start)
string(SUBSTRING "${page}" ${place} -1 page_end)

file(GLOB modules CONFIGURE_DEPENDS *.js)
embed_files(module_entries PlayerFile ${modules})

configure_file(player_files.cpp.in player_files.cpp @ONLY)
add_library(physim_player STATIC ${CMAKE_CURRENT_BINARY_DIR}/player_files.cpp)
target_include_directories(physim_player PRIVATE ${PROJECT_SOURCE_DIR})
