gramarye_test(reproduction SOURCES curves_test.cpp reproduce_test.cpp LINK test_program)
