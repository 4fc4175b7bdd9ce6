#include "jobs/problem/grammar_files.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/files/files.hpp"
#include "jobs/problem/presets.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostGrammarBytes = std::size_t{16} << 20U;

/// One name for a file by whatever route it was reached, and a short one if it is nearby.
std::string name_of(const fs::path& path) {
  std::error_code fault;
  const fs::path whole = fs::canonical(path, fault);
  if (fault) return path;
  const fs::path near = whole.lexically_relative(fs::current_path(fault));
  return near.empty() || *near.begin() == ".." ? whole : near;
}

Source read_source(const fs::path& path) {
  return {name_of(path), InputFile(path, kMostGrammarBytes).rest()};
}

bool is_preset(const Source& source) {
  return source.name.starts_with('<') && source.name.ends_with('>');
}

Source include(const std::string& path, const Source& from) {
  std::error_code fault;
  const fs::path file = fs::path(from.name).parent_path() / path;
  // A preset means the same in any folder, and a device or pipe could keep a reader waiting.
  if (!is_preset(from) && fs::exists(file, fault)) {
    if (fs::is_regular_file(file, fault)) return read_source(fs::absolute(file));
    throw InputError(fmt::format("cannot include {}: it is not a regular file", quote(path)));
  }
  if (const auto preset = find_preset(path)) return preset->source();
  throw InputError(fmt::format("cannot include {}: there is no such file or preset", quote(path)),
                   "a path is relative to the file that includes it");
}

}  // namespace

GrammarRequest grammar_from(Source source) { return {std::move(source), include}; }

GrammarRequest open_grammar(const std::string& name) {
  std::error_code fault;
  if (fs::exists(name, fault) && !fs::is_directory(name, fault)) {
    Source source = read_source(fs::absolute(name));
    const fs::path folder = fs::path(source.name).parent_path();
    return {std::move(source), include, folder.empty() ? "." : folder};
  }
  if (const auto preset = find_preset(name)) return {preset->source(), include};
  throw InputError(fmt::format("there is no grammar file or preset {}", quote(name)),
                   preset_hint(name));
}

}  // namespace gramarye
