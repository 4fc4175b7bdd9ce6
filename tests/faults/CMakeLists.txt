# Each file is a suite of its own, so that they run side by side.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(suite ${suites})
  string(REPLACE _test.cpp "" name ${suite})
  gramarye_test(faults_${name} SOURCES ${suite} LINK test_program)
endforeach()
