gramarye_test(io SOURCES io_test.cpp LINK gramarye_io)
