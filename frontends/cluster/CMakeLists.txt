gramarye_layer(cluster
  EXCEPT mpi/module.cpp
  USES data
  PRIVATE gramarye::xxhash Threads::Threads ${CMAKE_DL_LIBS})

# MPI is linked into this module alone, which the program loads only under a launcher.
option(GRAMARYE_MPI "Build the MPI module, if MPI is found" ON)
if(GRAMARYE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 COMPONENTS CXX)
endif()
if(GRAMARYE_MPI AND MPI_CXX_FOUND)
  add_library(gramarye_mpi MODULE mpi/module.cpp)
  target_include_directories(gramarye_mpi PRIVATE ${PROJECT_BINARY_DIR}/layers/cluster)
  target_link_libraries(gramarye_mpi PRIVATE MPI::MPI_CXX)
  # Clusters keep MPI outside the loader's usual folders.
  set_target_properties(gramarye_mpi PROPERTIES PREFIX "" SUFFIX .so OUTPUT_NAME mpi
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gramarye
                        CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
  gramarye_warnings(gramarye_mpi)
  install(TARGETS gramarye_mpi LIBRARY DESTINATION lib/gramarye COMPONENT mpi)
  install(FILES ${PROJECT_SOURCE_DIR}/cmake/copyright DESTINATION share/doc/gramarye-mpi COMPONENT mpi)
endif()
