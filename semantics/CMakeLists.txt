add_library(gramarye_plugin_headers INTERFACE)
target_include_directories(gramarye_plugin_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

gramarye_layer(semantics
  SOURCES assembler.cpp boolean_likelihoods.cpp circuit.cpp collections.cpp compile.cpp compiled.cpp
          grouping.cpp kernels.cpp machine.cpp plugin_calls.cpp plugin_loader.cpp primitive.cpp
          ranges.cpp registry.cpp strings.cpp table_model.cpp tally.cpp valued_likelihoods.cpp
          vocabulary.cpp walk.cpp walk_evaluator.cpp word_evaluator.cpp
  USES grammar core
  PRIVATE Boost::headers hwy::hwy gramarye::xxhash gramarye_plugin_headers ${CMAKE_DL_LIBS})
# The loops over columns, which gain from being vectorised.
set_source_files_properties(collections.cpp machine.cpp primitive.cpp valued_likelihoods.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
