# All that physim needs to be built and to plot, from conda-forge. docs/install.md has the commands.
name: physim
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools
  - binutils
  - cmake >=3.22
  - gcc
  - gxx
  - make
  - pkg-config
  # Libraries
  - assimp
  - cli11
  - fmt
  - hdf5
  - libboost-devel
  - libiconv
  - libpng
  - nlohmann_json
  - pugixml
  - qhull
  - sleef
  - three.js =122  # the player needs examples/js, which later releases drop
  - yaml-cpp
  - zlib
  # physim plot
  - h5py
  - matplotlib-base
  - numpy
  - pillow
