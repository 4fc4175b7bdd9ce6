add_library(gramarye_plugin_headers INTERFACE)
add_library(gramarye::plugin ALIAS gramarye_plugin_headers)
set_target_properties(gramarye_plugin_headers PROPERTIES EXPORT_NAME plugin)
target_include_directories(gramarye_plugin_headers INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(gramarye_plugin_headers INTERFACE cxx_std_17)

gramarye_layer(semantics
  USES data
  PRIVATE Boost::headers hwy::hwy gramarye::xxhash gramarye_plugin_headers ${CMAKE_DL_LIBS})
target_link_libraries(gramarye_semantics PUBLIC nlohmann_json::nlohmann_json)
# The loops over columns, which gain from being vectorised.
set_source_files_properties(columnar/collections.cpp columnar/machine.cpp primitive.cpp
                            extensions.cpp likelihoods/valued_likelihoods.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Highway includes this file again for each instruction set.
set_source_files_properties(columnar/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
