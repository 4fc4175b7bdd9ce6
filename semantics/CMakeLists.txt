add_library(gramarye_plugin_headers INTERFACE)
target_include_directories(gramarye_plugin_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

gramarye_layer(semantics
  USES grammar core
  PRIVATE Boost::headers hwy::hwy gramarye::xxhash gramarye_plugin_headers ${CMAKE_DL_LIBS})
# The loops over columns, which gain from being vectorised.
set_source_files_properties(collections.cpp machine.cpp primitive.cpp valued_likelihoods.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
