find_package(doctest 2.4 REQUIRED)

add_library(test_main STATIC main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC GRAMARYE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                            DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(test_main PUBLIC -O1)

# Tests of the built program mostly wait for it, and their compiler mostly reads these headers.
add_library(test_unoptimised INTERFACE)
target_compile_options(test_unoptimised INTERFACE -O0)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(test_headers PRIVATE test_main nlohmann_json::nlohmann_json test_unoptimised)
target_precompile_headers(test_headers PRIVATE <doctest/doctest.h> <nlohmann/json.hpp> <fstream>
                          <random> <regex> <set> <sstream> <thread>)

# Makes test_<folder> from the calling folder's sources and registers it with CTest.
function(gramarye_test folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(test_${folder} ${ARG_SOURCES})
  target_link_libraries(test_${folder} PRIVATE test_main ${ARG_LINK})
  if(test_program IN_LIST ARG_LINK)
    target_link_libraries(test_${folder} PRIVATE test_unoptimised)
    target_precompile_headers(test_${folder} REUSE_FROM test_headers)
  endif()
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

# Stands in for a test that cannot run on this machine, so that scripts/test can say why.
function(gramarye_skip name why)
  add_test(NAME ${name} COMMAND sh -c "echo \"SKIPPED: $0\"; exit 77" "${why}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# The fuzzers are a project of their own.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
