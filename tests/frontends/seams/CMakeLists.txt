gramarye_test(seams SOURCES output_kind_test.cpp command_test.cpp LINK gramarye_cli)
