gramarye_layer(grammar
  PRIVATE Boost::headers)
