gramarye_test(study SOURCES study_test.cpp LINK gramarye_study)
