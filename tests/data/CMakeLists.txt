gramarye_test(data SOURCES reading_test.cpp LINK gramarye_data)
