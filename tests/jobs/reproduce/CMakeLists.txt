gramarye_test(reproduce SOURCES curves_test.cpp reproduce_test.cpp LINK test_program)
