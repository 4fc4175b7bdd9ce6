gramarye_test(fitting SOURCES fit_test.cpp reweighting_test.cpp LINK test_program gramarye_io)
