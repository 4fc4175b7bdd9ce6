# What `cmake --install` and CPack lay down. The folders are fixed, and the program and the library
# find their plugins by a relative path, so the tree works wherever it is moved.
include(CMakePackageConfigHelpers)

# A wheel can hold no symbolic link.
if(SKBUILD)
  set(links NAMELINK_SKIP)
endif()
install(TARGETS gramarye gramarye_library gramarye_plugin_headers EXPORT gramarye
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ${links})
install(TARGETS plugin_patterns plugin_taxonomy LIBRARY DESTINATION lib/gramarye/plugins
        COMPONENT plugins)
install(DIRECTORY include/gramarye DESTINATION include COMPONENT plugin_headers)
install(DIRECTORY grammars examples DESTINATION share/gramarye)
install(DIRECTORY docs DESTINATION share/doc/gramarye)
install(FILES README.md cmake/copyright DESTINATION share/doc/gramarye)

write_basic_package_version_file(gramaryeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT gramarye NAMESPACE gramarye:: FILE gramaryeConfig.cmake DESTINATION lib/cmake/gramarye)
install(FILES ${PROJECT_BINARY_DIR}/gramaryeConfigVersion.cmake DESTINATION lib/cmake/gramarye)

function(gramarye_completion shell name)
  set(script ${PROJECT_BINARY_DIR}/completion/${name})
  add_custom_command(OUTPUT ${script} COMMAND gramarye completion ${shell} > ${script}
                     DEPENDS gramarye)
  add_custom_target(gramarye_${shell}_completion ALL DEPENDS ${script})
  foreach(folder IN LISTS ARGN)
    install(FILES ${script} DESTINATION share/${folder})
  endforeach()
endfunction()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/completion)
  gramarye_completion(bash gramarye bash-completion/completions)
  # Debian's zsh reads the first under /usr/local, and only the second under /usr.
  gramarye_completion(zsh _gramarye zsh/site-functions zsh/vendor-completions)
  gramarye_completion(fish gramarye.fish fish/vendor_completions.d)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Gramarye project" CACHE STRING "The .deb's Maintainer field")
  set(CPACK_DEBIAN_MAIN_DESCRIPTION "Learns rules from examples: a grammar and a table in, a posterior
over rules out. It includes the C++ library, and the headers for writing plugins.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)
  file(WRITE ${CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA} "activate-noawait ldconfig\n")
  # The MPI module is a package of its own, so that a laptop need not install Open MPI.
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_MAIN_PACKAGE_NAME gramarye)
  set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS gramarye-mpi)
  set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "gramarye (= ${PROJECT_VERSION}), openmpi-bin")
  set(CPACK_DEBIAN_MPI_DESCRIPTION "Lets gramarye spread its work over the ranks of mpirun.")
  include(CPack)
  cpack_add_component_group(main)
  foreach(component Unspecified plugins plugin_headers)
    cpack_add_component(${component} GROUP main)
  endforeach()
endif()
