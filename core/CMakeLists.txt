gramarye_layer(core
  USES grammar
  PRIVATE Boost::headers Threads::Threads gramarye::random123)
set_source_files_properties(moves.cpp mcmc.cpp mixture.cpp random.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
