# Everything comes from the system, so a build needs no network. scripts/setup installs these.
find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(hwy 1 REQUIRED)

# Libraries that ship no CMake package.
function(gramarye_find name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(gramarye::${name} INTERFACE IMPORTED)
  target_include_directories(gramarye::${name} INTERFACE ${${name}_INCLUDE_DIR})
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN} REQUIRED)
    target_link_libraries(gramarye::${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

gramarye_find(cereal cereal/cereal.hpp)
gramarye_find(nlopt nlopt.h nlopt)
gramarye_find(csv csv.h csv)
gramarye_find(random123 Random123/philox.h)
gramarye_find(xxhash xxhash.h xxhash)
