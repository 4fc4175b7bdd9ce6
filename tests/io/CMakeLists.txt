# The fuzz targets are built here too, so that their seeds are replayed and they cannot go stale.
file(GLOB targets ${PROJECT_SOURCE_DIR}/fuzz/*.cpp)
list(FILTER targets EXCLUDE REGEX "entry.cpp$")
gramarye_test(io SOURCES io_test.cpp output_test.cpp ${targets} LINK gramarye_io gramarye::xxhash)
