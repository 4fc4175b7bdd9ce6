gramarye_layer(core
  SOURCES batches.cpp best_trees.cpp bridge.cpp bulk_move.cpp chain_summary.cpp diagnostics.cpp draft.cpp
          engine.cpp ensemble.cpp evidence.cpp exact.cpp forest.cpp guided_moves.cpp
          kernel.cpp ladder.cpp mcmc.cpp mixture.cpp model.cpp moves.cpp population.cpp
          prior.cpp prior_sampler.cpp random.cpp record.cpp scouting.cpp sites.cpp smc.cpp
          tempered_chain.cpp tempering.cpp tree.cpp workers.cpp
  USES grammar
  PRIVATE Boost::headers Threads::Threads gramarye::random123)
set_source_files_properties(moves.cpp mcmc.cpp mixture.cpp random.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
