cmake_minimum_required(VERSION 3.22)
project(embed CXX)

if(GRAMARYE_GIT)
  include(FetchContent)
  FetchContent_Declare(gramarye GIT_REPOSITORY ${GRAMARYE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(gramarye)
else()
  find_package(gramarye 0.1 REQUIRED)
endif()

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE gramarye::gramarye)

add_library(digits MODULE ../plugin/digits.cpp)
target_link_libraries(digits PRIVATE gramarye::plugin)
set_target_properties(digits PROPERTIES PREFIX "")
