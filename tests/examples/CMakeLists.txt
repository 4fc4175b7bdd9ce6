gramarye_test(examples SOURCES examples_test.cpp links_test.cpp pages.cpp shown.cpp
              LINK test_program)
target_compile_definitions(test_examples PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                           CMAKE_PROGRAM="${CMAKE_COMMAND}" CXX_PROGRAM="${CMAKE_CXX_COMPILER}")
