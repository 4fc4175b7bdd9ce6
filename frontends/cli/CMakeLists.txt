gramarye_layer(cli
  EXCEPT main.cpp
  USES jobs report cluster
  PRIVATE CLI11::CLI11 gramarye::xxhash)
target_compile_definitions(gramarye_cli PRIVATE GRAMARYE_VERSION="${PROJECT_VERSION}")
# Arguments are parsed once, and optimising CLI11 is the slowest step of a build.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(gramarye main.cpp)
target_link_libraries(gramarye PRIVATE gramarye_cli)
gramarye_warnings(gramarye)
# It looks for the shipped plugins beside itself.
add_dependencies(gramarye plugin_patterns plugin_taxonomy)
if(TARGET gramarye_mpi)
  add_dependencies(gramarye gramarye_mpi)
endif()
add_executable(gramarye::program ALIAS gramarye)
set_target_properties(gramarye PROPERTIES EXPORT_NAME program)
