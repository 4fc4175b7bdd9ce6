// A command's options as plain data, declared once. The parser, the help, shell completion and the
// other front ends all read this table.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gramarye {

struct OptionSpec {
  using Take = std::function<void(const std::string&)>;

  /// As in `--seed` or `-n,--count`; in capitals for a positional argument.
  std::string name;
  /// What the help calls its value; empty for a flag or a positional argument.
  std::string value;
  std::string help;
  std::string heading;
  /// Gets each value, or an empty one for a flag. Throws InputError for a bad one.
  Take take;
  bool flag = false;
  bool repeats = false;
  bool required = false;
  /// It says how to understand a table and names no file, so a saved run may hold it.
  bool portable = false;
  std::vector<std::string> choices;
};

/// An option and one of its values, as they were given.
using GivenOption = std::pair<std::string, std::string>;

using Usage = std::vector<OptionSpec>;

/// These throw InputError. CLI11 would take "-1" for a huge unsigned number, "010" for eight and
/// "nan" for a number in any range.
std::uint64_t read_whole(const std::string& option, const std::string& text, std::uint64_t low,
                         std::uint64_t high);
double read_real(const std::string& option, const std::string& text, double low, double high);

/// Declares options under one heading of the help. A returned option is valid until the next.
class Section {
 public:
  Section(Usage& usage, std::string heading, bool portable = false)
      : usage_(usage), heading_(std::move(heading)), portable_(portable) {}

  OptionSpec& each(std::string name, std::string value, std::string help, OptionSpec::Take take);
  OptionSpec& repeated(std::string name, std::string value, std::vector<std::string>& target,
                       const std::string& help);
  /// Names separated by commas.
  OptionSpec& columns(std::string name, std::vector<std::string>& target, std::string help);
  OptionSpec& flag(std::string name, bool& target, std::string help);

  template <class Text>
  OptionSpec& text(std::string name, std::string value, Text& target, std::string help) {
    return each(std::move(name), std::move(value), std::move(help),
                [&target](const std::string& text) { target = text; });
  }

  template <class Number, class Target>
  OptionSpec& number(const std::string& name, std::string value, Target& target, Number low,
                     Number high, std::string help) {
    return each(name, std::move(value), std::move(help), [=, &target](const std::string& text) {
      if constexpr (std::is_integral_v<Number>) {
        target = static_cast<Number>(read_whole(name, text, low, high));
      } else {
        target = read_real(name, text, low, high);
      }
    });
  }

  template <class Enum>
  OptionSpec& choice(const std::string& name, Enum& target, std::span<const std::string_view> names,
                     std::string help) {
    return pick(name, names, std::move(help),
                [&target](std::size_t index) { target = static_cast<Enum>(index); });
  }

 private:
  OptionSpec& pick(const std::string& name, std::span<const std::string_view> names,
                   std::string help, const std::function<void(std::size_t)>& take);

  Usage& usage_;
  std::string heading_;
  bool portable_;
};

/// Gives stored options to a command as if they had been typed. Throws InputError for any that is
/// not portable: a stranger's file must not choose what is loaded or written.
void replay_options(const Usage& usage, std::span<const GivenOption> options);

}  // namespace gramarye
