#include "pages.hpp"

#include <algorithm>

namespace gramarye::test {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char byte : text) word += byte == '\'' ? "'\\''" : std::string(1, byte);
  return word + "'";
}

std::string alias(const std::string& name, const std::string& program) {
  return "alias " + name + "=" + shell_word(shell_word(program)) + "\n";
}

}  // namespace

std::string read_source(const std::string& path) {
  const std::ifstream file(source_file(path));
  REQUIRE_MESSAGE(file.good(), path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string> pages_in(const std::string& folder) {
  std::vector<std::string> pages;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_file(folder))) {
    if (entry.path().extension() != ".md") continue;
    pages.push_back(entry.path().lexically_relative(GRAMARYE_SOURCE_DIR));
  }
  std::ranges::sort(pages);
  REQUIRE_FALSE(pages.empty());
  return pages;
}

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  std::string named;
  bool inside = false;
  for (const std::string& line : lines_of(read_source(page))) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3), "", named});
    } else if (inside) {
      blocks.back().text += line + '\n';
    } else if (const std::size_t end = line.rfind('`'); end != std::string::npos && end > 0) {
      const std::size_t start = line.rfind('`', end - 1) + 1;
      named = line.substr(start, end - start);
    }
  }
  return blocks;
}

Desk::Desk() {
  std::filesystem::copy(source_file("examples"), path("examples"),
                        std::filesystem::copy_options::recursive);
  std::filesystem::create_directory_symlink(BUILD_FOLDER, path("build"));
}

Finished Desk::type(const std::string& command) const {
  const std::string script = "cd " + shell_word(path("")) + " || exit\nHOME=$PWD\nunset DESTDIR\n" +
                             alias("gramarye", GRAMARYE_PROGRAM) + alias("cmake", CMAKE_PROGRAM) +
                             alias("c++", CXX_PROGRAM) + "{ " + command + "\n} >.out 2>.err\n";
  // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe): the pages are written for a shell.
  const int status = std::system(("sh " + shell_word(write(".script", script))).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read(".out"), read(".err")};
}

Json Desk::result_of(const std::string& command) const {
  const Finished finished = type(command + " --json");
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  return Json::parse(finished.out);
}

}  // namespace gramarye::test
