# Joins page/ and the charting library into one string literal, which costs a compiler nothing.
# CMake runs again by itself when a file of the page changes.

# npm's Vega is one file. Debian ships only its parts, in one folder, and page/library.js links them.
find_file(GRAMARYE_VEGA NAMES vega.min.js vega-view.min.js PATHS /usr/share /usr/local/share
          PATH_SUFFIXES javascript/vega DOC "vega.min.js of Vega 5, which draws the reports")

function(gramarye_read_vega result)
  get_filename_component(name ${GRAMARYE_VEGA} NAME)
  get_filename_component(folder ${GRAMARYE_VEGA} DIRECTORY)
  if(name STREQUAL "vega-view.min.js")
    set(text "var vegaParts = {};\n")
    foreach(part canvas dataflow encode event-selector expression format functions loader parser
                 runtime scale scenegraph selections statistics time transforms util view
                 view-transforms)
      # This part's file is not named as its package is.
      string(REPLACE selections selection file ${part})
      file(READ ${folder}/vega-${file}.min.js code)
      string(APPEND text
             "vegaParts[\"vega-${part}\"] = function (module, exports, require) {\n${code}\n};\n")
    endforeach()
  else()
    file(READ ${GRAMARYE_VEGA} text)
  endif()
  # Developers' tools would ask for the maps.
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# A page that is one file cannot import, so the modules become one. Their top-level names must
# therefore differ, and main.js, which alone does anything when loaded, comes last.
function(gramarye_join_modules folder result)
  file(GLOB modules ${folder}/*.js)
  list(REMOVE_ITEM modules ${folder}/main.js)
  set(text "")
  foreach(module IN LISTS modules ITEMS ${folder}/main.js)
    file(READ ${module} code)
    string(REGEX REPLACE "\nimport [^;]*;" "" code "${code}")
    string(APPEND text "${code}\n")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(gramarye_embed_page output)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(page "")
  if(GRAMARYE_VEGA)
    gramarye_read_vega(library)
    gramarye_join_modules(${folder} script)
    file(READ ${folder}/style.css style)
    file(READ ${folder}/page.html template)
    string(CONFIGURE "${template}" page @ONLY)
  else()
    message(WARNING "Vega was not found, so this build cannot write reports. Install libjs-vega, "
                    "or set GRAMARYE_VEGA to the vega.min.js of npm's vega@5.")
  endif()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "frontends/report/blank_page.hpp"

std::string_view gramarye::blank_report_page() { return R"blank_page(@page@)blank_page"; }
]])
endfunction()
