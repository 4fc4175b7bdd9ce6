add_executable(baseline baseline.cpp)
gramarye_warnings(baseline)
