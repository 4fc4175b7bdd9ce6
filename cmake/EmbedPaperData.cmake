# Writes a source file with the paper's data, so that `reproduce` runs from any folder. CMake runs
# again by itself when a file changes.
function(gramarye_embed_paper_data output)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       ${PROJECT_SOURCE_DIR}/examples/goodman_2008/*.csv)
  set(entries "")
  foreach(file examples/medin_schaffer_1978.csv ${files})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
    file(READ ${PROJECT_SOURCE_DIR}/${file} text)
    string(APPEND entries "  if (path == \"${file}\") return R\"csv(${text})csv\";\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include <string_view>

namespace gramarye::paper {
std::string_view file_text(std::string_view path) {
@entries@  return {};
}
}  // namespace gramarye::paper
]])
endfunction()
