if(GRAMARYE_SANITIZE)
  add_compile_options(-fsanitize=${GRAMARYE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GRAMARYE_SANITIZE})
endif()

# Fused multiply-adds would make one seed's results differ between processors.
add_compile_options(-ffp-contract=off)

function(gramarye_warnings target)
  # The last two are false alarms that GCC 12 raises inside its own standard library.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-array-bounds>"
                         $<$<BOOL:${GRAMARYE_WERROR}>:-Werror>)
endfunction()

# Makes the library gramarye_<folder> from the sources in and below the calling folder, but for those
# in EXCEPT, and any further SOURCES. Its include path holds a link to that folder alone, so
# including a layer that is not named in USES fails to compile.
function(gramarye_layer folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;EXCEPT;USES;PRIVATE" ${ARGN})
  set(view ${PROJECT_BINARY_DIR}/layers/${folder})
  file(RELATIVE_PATH place ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET place PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${place} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources "" ${ARG_EXCEPT})
  add_library(gramarye_${folder} STATIC ${sources} ${ARG_SOURCES})
  # Most of the compiler's time goes on standard headers and their templates, which a folder's files
  # then share. Files with options of their own stay apart.
  set_target_properties(gramarye_${folder} PROPERTIES UNITY_BUILD ${GRAMARYE_UNITY}
                        UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH group)
    string(MAKE_C_IDENTIFIER "${folder}/${group}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  # The same objects go into the program, the shared library and the Python module.
  set_target_properties(gramarye_${folder} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(gramarye_${folder} PUBLIC ${view})
  list(TRANSFORM ARG_USES PREPEND gramarye_)
  target_link_libraries(gramarye_${folder} PUBLIC ${ARG_USES} fmt::fmt PRIVATE ${ARG_PRIVATE})
  gramarye_warnings(gramarye_${folder})
endfunction()
