# Writes a source file that defines gramarye::presets() from the files grammars/*.gram. CMake runs
# again by itself when one of them is added, removed or edited.
function(gramarye_embed_presets output)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/grammars/*.gram)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  list(LENGTH files count)
  set(entries "")
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    file(READ ${file} text)
    string(APPEND entries "    {\"${name}\", R\"gram(${text})gram\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include <array>

#include "jobs/problem/presets.hpp"

std::span<const gramarye::Preset> gramarye::presets() {
  static constexpr std::array<Preset, @count@> kPresets = {{
@entries@  }};
  return kPresets;
}
]])
endfunction()
