# Every shared library adds start-up time to each run of a sweep, so a static one is better. But the place comes first:
# the shared library of a conda environment goes with its headers, and the system's static one does not.
function(find_static_or_shared variable static shared)
  find_library(${variable} NAMES ${static} ${shared} NAMES_PER_DIR REQUIRED)
endfunction()
