gramarye_test(cpp SOURCES api_test.cpp LINK test_program gramarye::gramarye)
