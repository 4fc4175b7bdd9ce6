gramarye_layer(core
  SOURCES model.cpp tree.cpp
  USES grammar
  PRIVATE Boost::headers Threads::Threads gramarye::random123)
