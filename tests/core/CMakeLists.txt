gramarye_test(core SOURCES engines_test.cpp moves_test.cpp toy.cpp LINK gramarye_core)
