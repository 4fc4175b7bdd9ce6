gramarye_test(api SOURCES api_test.cpp LINK test_program gramarye::gramarye)
