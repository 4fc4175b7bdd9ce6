# What a test needs in order to include program.hpp.
add_library(test_program STATIC program.cpp)
target_include_directories(test_program PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_program PUBLIC GRAMARYE_PROGRAM="$<TARGET_FILE:gramarye>")
target_link_libraries(test_program PUBLIC test_main nlohmann_json::nlohmann_json)
add_dependencies(test_program gramarye)

gramarye_test(cli SOURCES cli_test.cpp inference_test.cpp limits_test.cpp runs_test.cpp LINK test_program)
