find_program(GRAMARYE_NODE NAMES node nodejs)
find_program(GRAMARYE_CHROMIUM NAMES chromium chromium-browser google-chrome)

if(NOT GRAMARYE_VEGA)
  gramarye_skip(report "this build writes no reports: install libjs-vega")
elseif(NOT GRAMARYE_NODE OR NOT GRAMARYE_CHROMIUM)
  gramarye_skip(report "reports are tested in a browser: install chromium and nodejs")
else()
  add_test(NAME report COMMAND ${GRAMARYE_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/report_test.mjs
                               $<TARGET_FILE:gramarye> ${GRAMARYE_CHROMIUM})
  set_tests_properties(report PROPERTIES TIMEOUT 300)
endif()
