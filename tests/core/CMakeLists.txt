add_library(test_toy STATIC toy.cpp)
target_link_libraries(test_toy PUBLIC gramarye_core)

gramarye_test(core SOURCES diagnostics_test.cpp engines_test.cpp exec_test.cpp moves_test.cpp
              sums_test.cpp verdict_test.cpp
              LINK test_toy)
