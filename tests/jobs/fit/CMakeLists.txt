gramarye_test(fit SOURCES fit_test.cpp reweighting_test.cpp LINK test_program gramarye_jobs)
gramarye_test(learners SOURCES classes_test.cpp rivals_test.cpp stimuli_test.cpp LINK test_program)
gramarye_test(hierarchy SOURCES hierarchy_test.cpp priors_test.cpp LINK test_program)
