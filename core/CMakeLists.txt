gramarye_layer(core
  USES grammar
  PRIVATE Boost::headers Threads::Threads gramarye::random123)
# core/archive.hpp is for the layers above, too.
target_link_libraries(gramarye_core PUBLIC gramarye::cereal)
set_source_files_properties(moves.cpp mcmc.cpp mixture.cpp random.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
