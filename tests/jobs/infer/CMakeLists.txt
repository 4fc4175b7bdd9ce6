gramarye_test(infer SOURCES infer_test.cpp LINK gramarye_jobs)
