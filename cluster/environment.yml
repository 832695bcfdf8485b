# Everything that the build needs, for machines where you are not root:
#
#     micromamba create -f cluster/environment.yml
#     micromamba run -n hopfit ./run build
#
# On a cluster, first delete the last two lines and load the site's compiler and MPI, which know its network.
name: hopfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.22
  - ninja
  - cli11
  - eigen
  - fmt
  - libboost-headers
  - libhwy
  - libutf8proc
  - nlohmann_json
  - pugixml
  - tomlplusplus
  - xxhash
  - zlib
  - cxx-compiler
  - openmpi
