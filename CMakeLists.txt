cmake_minimum_required(VERSION 3.22)
project(gramarye VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Bayesian induction over probabilistic grammars")

option(GRAMARYE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GRAMARYE_WERROR "Treat compiler warnings in the source as errors" OFF)
option(GRAMARYE_UNITY "Compile each folder as one unit: quicker from cold, slower after an edit" ON)
set(GRAMARYE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A parent project with no build type would otherwise get a sampler that is many times slower.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O2 -DNDEBUG)
endif()
# -O3 takes half as long again to compile; the loops that gain from it ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

foreach(folder grammar core data semantics plugins jobs
               frontends/report frontends/cluster frontends/cli frontends/cpp)
  add_subdirectory(${folder})
endforeach()
include(cmake/Install.cmake)

if(GRAMARYE_TESTS OR SKBUILD)
  add_subdirectory(frontends/python)
endif()
if(GRAMARYE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
