gramarye_test(grammar
  SOURCES analysis_test.cpp errors_test.cpp fixture.cpp formula_test.cpp loading_test.cpp
  LINK gramarye_grammar)
