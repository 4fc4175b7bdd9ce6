#include "jobs/saved/stored_grammar.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/files/files.hpp"
#include "data/files/output_file.hpp"
#include "jobs/problem/presets.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostPluginInputBytes = std::size_t{256} << 20U;

class StoredFiles {
 public:
  explicit StoredFiles(StoredGrammar grammar) : grammar_(std::move(grammar)) {}
  StoredFiles(const StoredFiles&) = delete;
  StoredFiles& operator=(const StoredFiles&) = delete;
  ~StoredFiles() {
    std::error_code ignored;
    if (!folder_.empty()) fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] Source include(const std::string& path, const Source& from) const {
    for (const GrammarFiles::Include& link : grammar_.includes) {
      if (link.from != from.name || link.path != path) continue;
      const auto found = std::ranges::find(grammar_.sources, link.source, &Source::name);
      if (found != grammar_.sources.end()) return *found;
    }
    if (const auto preset = find_preset(path)) return preset->source();
    refuse(path);
  }

  std::string locate(const std::string& option) {
    const auto found = std::ranges::find(grammar_.plugin_inputs, option, &Source::name);
    if (found == grammar_.plugin_inputs.end()) refuse(option);
    // The name shows in the plugin's messages, and a plugin may go by its ending.
    std::string name = fs::path(option).filename().string().substr(0, 100);
    std::erase(name, '\0');
    const std::string path =
        fmt::format("{}/{}-{}", folder(), found - grammar_.plugin_inputs.begin(), name);
    write_atomically(path, found->text);
    return path;
  }

 private:
  [[noreturn]] static void refuse(const std::string& path) {
    throw InputError(
        fmt::format("the saved run has no copy of {}, and may read no other file", quote(path)));
  }

  const std::string& folder() {
    if (!folder_.empty()) return folder_;
    std::string pattern = fs::temp_directory_path() / "gramarye-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make " + pattern);
    }
    return folder_ = std::move(pattern);
  }

  StoredGrammar grammar_;
  std::string folder_;
};

}  // namespace

StoredGrammar store_grammar(const GrammarFiles& files) {
  StoredGrammar stored{files.sources, files.includes};
  for (const auto& [option, path] : files.plugin_inputs) {
    if (std::ranges::count(stored.plugin_inputs, option, &Source::name) > 0) continue;
    stored.plugin_inputs.push_back({option, InputFile(path, kMostPluginInputBytes).rest()});
  }
  return stored;
}

GrammarRequest stored_request(const StoredGrammar& grammar) {
  const auto files = std::make_shared<StoredFiles>(grammar);
  return {.source = grammar.sources.at(0),
          .includer = std::bind_front(&StoredFiles::include, files),
          .locate = std::bind_front(&StoredFiles::locate, files)};
}

}  // namespace gramarye
