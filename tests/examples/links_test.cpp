// The manual's links lead somewhere, and its index misses no page or option.
#include <cctype>
#include <regex>
#include <set>

#include "pages.hpp"

namespace gramarye::test {
namespace {

/// The first group of each match.
Words all_matches(const std::string& text, const std::regex& pattern) {
  Words found;
  for (std::sregex_iterator at(text.begin(), text.end(), pattern), end; at != end; ++at) {
    found.push_back((*at)[1]);
  }
  return found;
}

/// The lines of a page that are outside its fenced blocks.
Words prose_of(const std::string& page) {
  Words prose;
  bool fenced = false;
  for (const std::string& line : lines_of(read_source(page))) {
    if (line.starts_with("```")) {
      fenced = !fenced;
    } else if (!fenced) {
      prose.push_back(line);
    }
  }
  return prose;
}

/// The anchors that GitHub gives to a page's headings.
std::set<std::string> anchors_of(const std::string& page) {
  std::set<std::string> anchors;
  for (const std::string& line : prose_of(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ') anchor += '-';
      if (std::isalnum(letter) != 0 || letter == '-' || letter == '_') {
        anchor += static_cast<char>(std::tolower(letter));
      }
    }
    anchors.insert(anchor);
  }
  return anchors;
}

bool resolves(const std::string& page, const std::string& link) {
  const std::size_t hash = link.find('#');
  const std::filesystem::path folder = std::filesystem::path(page).parent_path();
  const std::string target = hash == 0 ? page : (folder / link.substr(0, hash)).string();
  return std::filesystem::exists(source_file(target)) &&
         (hash == std::string::npos || anchors_of(target).contains(link.substr(hash + 1)));
}

TEST_CASE("a link resolves only if its file and its heading exist") {
  CHECK(resolves("docs/guide/install.md", "../methods.md#the-papers-estimator"));
  CHECK(resolves("README.md", "#limits"));
  CHECK_FALSE(resolves("docs/guide/install.md", "methods.md"));
  CHECK_FALSE(resolves("docs/guide/install.md", "../methods.md#limits"));
}

TEST_CASE("every relative link resolves") {
  const std::regex link(R"(\]\(([^)]+)\))");
  for (const std::string& page : Words{"README.md"} + pages_in("docs") + pages_in("examples")) {
    CAPTURE(page);
    for (const std::string& line : prose_of(page)) {
      for (const std::string& target : all_matches(line, link)) {
        if (!contains(target, "://")) CHECK_MESSAGE(resolves(page, target), target);
      }
    }
  }
}

TEST_CASE("every file and folder that the pages for contributors name exists") {
  const std::regex path(R"(`(\w+/[\w/.]*)`)");
  for (const std::string& page : Words{"docs/architecture.md", "docs/extending.md"}) {
    const Words paths = all_matches(read_source(page), path);
    REQUIRE_FALSE(paths.empty());
    for (const std::string& named : paths) {
      CHECK_MESSAGE(std::filesystem::exists(source_file(named)), named);
    }
  }
}

TEST_CASE("the index lists every page and every option") {
  const std::string index = read_source("docs/README.md");
  for (const std::string& page : pages_in("docs")) {
    const std::string link = '(' + page.substr(page.find('/') + 1) + ')';
    if (page != "docs/README.md") CHECK_MESSAGE(contains(index, link), page);
  }
  const Words commands = all_matches(run({"--help"}).out, std::regex(R"(\n  ([a-z]+)  )"));
  REQUIRE_FALSE(commands.empty());
  const std::regex option(R"(\n  (?:-\w,)?(--[a-z-]+))");
  for (const std::string& command : commands) {
    for (const std::string& name : all_matches(run({command, "--help"}).out, option)) {
      CHECK_MESSAGE(contains(index, '`' + name + '`'), name);
    }
  }
}

}  // namespace
}  // namespace gramarye::test
