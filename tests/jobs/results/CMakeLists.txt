# The fuzz targets are built here too, so that their seeds are replayed and they cannot go stale.
file(GLOB targets ${PROJECT_SOURCE_DIR}/tests/fuzz/*.cpp)
list(FILTER targets EXCLUDE REGEX "entry.cpp$")
gramarye_test(results SOURCES output_test.cpp ${targets} LINK gramarye_jobs gramarye::xxhash)
