gramarye_layer(grammar
  SOURCES error.cpp
  PRIVATE Boost::headers)
