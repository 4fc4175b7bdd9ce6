gramarye_test(fit SOURCES fit_test.cpp reweighting_test.cpp LINK test_program gramarye_jobs)
