gramarye_layer(core
  USES grammar
  PRIVATE Threads::Threads gramarye::random123 hwy::hwy)
# core/exec/archive.hpp is for the layers above, too.
target_link_libraries(gramarye_core PUBLIC Boost::headers gramarye::cereal)
set_source_files_properties(moves/moves.cpp moves/mixture.cpp engines/mcmc.cpp random.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Highway includes this file again for each instruction set.
set_source_files_properties(sums/sweep.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
