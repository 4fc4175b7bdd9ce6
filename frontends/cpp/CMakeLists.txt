# The shared library. It holds every layer but exports only <gramarye/gramarye.hpp>, so a program
# that uses it needs none of the libraries' headers, and the layers stay free to change.
add_library(gramarye_library SHARED job.cpp result.cpp)
add_library(gramarye::gramarye ALIAS gramarye_library)
set_target_properties(gramarye_library PROPERTIES OUTPUT_NAME gramarye EXPORT_NAME gramarye
                      SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(gramarye_library PRIVATE GRAMARYE_VERSION="${PROJECT_VERSION}")
target_link_libraries(gramarye_library PUBLIC gramarye_plugin_headers
                      PRIVATE gramarye_cli ${CMAKE_DL_LIBS})
target_link_options(gramarye_library PRIVATE LINKER:--exclude-libs,ALL
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
gramarye_warnings(gramarye_library)
# It looks for the shipped plugins beside itself.
add_dependencies(gramarye_library plugin_patterns plugin_taxonomy)
