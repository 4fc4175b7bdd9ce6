set(folder ${CMAKE_CURRENT_BINARY_DIR}/probes)
gramarye_plugin(digits ${folder} ${PROJECT_SOURCE_DIR}/examples/plugin/digits.cpp)
foreach(name probe future no_entry)
  gramarye_plugin(${name} ${folder} probe.cpp)
endforeach()
target_compile_definitions(plugin_future PRIVATE PROBE_ENTRY=gramarye_plugin_entry)
target_compile_definitions(plugin_no_entry PRIVATE PROBE_ENTRY=misnamed_entry)

gramarye_test(plugins SOURCES plugins_test.cpp LINK semantics_fixture)
target_compile_definitions(test_plugins PRIVATE PROBE_FOLDER="${folder}"
                           PLUGIN_FOLDER="${PROJECT_BINARY_DIR}/lib/gramarye/plugins")
add_dependencies(test_plugins plugin_digits plugin_probe plugin_future plugin_no_entry
                 plugin_patterns plugin_taxonomy)
