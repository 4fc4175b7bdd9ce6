gramarye_test(core SOURCES diagnostics_test.cpp engines_test.cpp moves_test.cpp toy.cpp LINK gramarye_core)
