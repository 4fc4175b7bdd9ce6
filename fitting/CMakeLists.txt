gramarye_layer(fitting
  USES study
  PRIVATE Boost::headers gramarye::cereal gramarye::nlopt)
