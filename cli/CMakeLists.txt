find_package(CLI11 REQUIRED)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(physim ${cli_sources})
compile_as_cold_code(physim *.cpp)
target_link_libraries(physim PRIVATE physim_run CLI11::CLI11)

# The program carries the scripts behind `physim plot`, so that it plots wherever it is put.
file(GLOB plot_scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/physim_plot/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${plot_scripts})
set(plot_entries "")
foreach(script ${plot_scripts})
  get_filename_component(name ${script} NAME)
  file(READ ${script} text)
  string(APPEND plot_entries "Script{\"${name}\", R\"python(${text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT plot_scripts.inc CONTENT "@plot_entries@" @ONLY)
target_include_directories(physim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
