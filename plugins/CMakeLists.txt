# Makes <name>.so in `folder`. A plugin sees the installed headers and nothing else of the project.
function(gramarye_plugin name folder)
  add_library(plugin_${name} MODULE ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE gramarye_plugin_headers)
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" SUFFIX .so OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${folder} CXX_VISIBILITY_PRESET hidden)
  gramarye_warnings(plugin_${name})
endfunction()

foreach(name patterns taxonomy)
  gramarye_plugin(${name} ${PROJECT_BINARY_DIR}/lib/gramarye/plugins ${name}.cpp)
endforeach()
