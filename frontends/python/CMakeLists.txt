# The module sees only the installed headers. For the tests, the build tree gets the same layout as a
# wheel, under python/gramarye; if that cannot be, `python_fault` says why.
if(NOT SKBUILD)
  find_program(Python_EXECUTABLE python3 HINTS ${PROJECT_BINARY_DIR}/env/bin NO_CACHE)
  execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/find_pybind11.py
                  RESULT_VARIABLE failed OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(GRAMARYE_SANITIZE)
    set(python_fault "Python cannot load a library that was built with sanitizers" PARENT_SCOPE)
    return()
  elseif(failed)
    set(python_fault "no Python has what they need. ${answer}" PARENT_SCOPE)
    return()
  endif()
  set(pybind11_DIR ${answer})
  set(Python_EXECUTABLE ${Python_EXECUTABLE} PARENT_SCOPE)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 REQUIRED CONFIG)
pybind11_add_module(gramarye_python NO_EXTRAS module.cpp callbacks.cpp)
target_link_libraries(gramarye_python PRIVATE gramarye::gramarye)
# It only passes values along, so optimising it would only slow the build.
target_compile_options(gramarye_python PRIVATE -O1)
gramarye_warnings(gramarye_python)
set(package ${PROJECT_BINARY_DIR}/python/gramarye)
set_target_properties(gramarye_python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH $ORIGIN/lib
                      LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS gramarye_python LIBRARY DESTINATION .)
  install(FILES _gramarye_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS gramarye/*.py*)
  foreach(file ${files} ${PROJECT_BINARY_DIR}/bin)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/_gramarye_command.py
       ${PROJECT_BINARY_DIR}/python/_gramarye_command.py SYMBOLIC)
endif()
