#include "frontends/cli/usage.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/reading/records.hpp"
#include "grammar/error.hpp"
#include "grammar/value.hpp"

namespace gramarye {
namespace {

std::optional<std::uint64_t> parse_whole(const std::string& text) {
  std::uint64_t whole = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (fault == std::errc() && end == text.data() + text.size()) return whole;
  // As in --steps 1e6.
  const std::optional<double> real = parse_number(text);
  if (!real || *real < 0 || *real > kLargestInteger || *real != std::floor(*real)) return {};
  return static_cast<std::uint64_t>(*real);
}

template <class Number>
Number within(std::optional<Number> number, const std::string& option, const std::string& text,
              Number low, Number high) {
  if (number && *number >= low && *number <= high) return *number;
  throw InputError(fmt::format("{} takes a {} from {} to {}, not {}", option,
                               std::is_integral_v<Number> ? "whole number" : "number", low, high,
                               quote(text)));
}

}  // namespace

std::uint64_t read_whole(const std::string& option, const std::string& text, std::uint64_t low,
                         std::uint64_t high) {
  return within(parse_whole(text), option, text, low, high);
}

double read_real(const std::string& option, const std::string& text, double low, double high) {
  return within(parse_number(text), option, text, low, high);
}

OptionSpec& Section::each(std::string name, std::string value, std::string help,
                          OptionSpec::Take take) {
  return usage_.emplace_back(OptionSpec{.name = std::move(name),
                                        .value = std::move(value),
                                        .help = std::move(help),
                                        .heading = heading_,
                                        .take = std::move(take),
                                        .portable = portable_});
}

OptionSpec& Section::repeated(std::string name, std::string value, std::vector<std::string>& target,
                              const std::string& help) {
  OptionSpec& option = each(std::move(name), std::move(value), help + "; repeatable",
                            [&target](const std::string& text) { target.push_back(text); });
  option.repeats = true;
  return option;
}

OptionSpec& Section::columns(std::string name, std::vector<std::string>& target, std::string help) {
  const auto take = [&target](const std::string& text) {
    for (const std::string& part : split_text(text, ',')) target.emplace_back(trim(part));
  };
  OptionSpec& option = each(std::move(name), "A,B", std::move(help), take);
  option.repeats = true;
  return option;
}

OptionSpec& Section::flag(std::string name, bool& target, std::string help) {
  OptionSpec& option =
      each(std::move(name), "", std::move(help), [&target](const std::string&) { target = true; });
  option.flag = true;
  return option;
}

OptionSpec& Section::pick(const std::string& name, std::span<const std::string_view> names,
                          std::string help, const std::function<void(std::size_t)>& take) {
  OptionSpec& option = each(name, "NAME", std::move(help), [=](const std::string& text) {
    const auto found = std::ranges::find(names, fold_case(text));
    if (found == names.end()) {
      throw InputError(
          fmt::format("{} takes one of {}, not {}", name, fmt::join(names, ", "), quote(text)));
    }
    take(static_cast<std::size_t>(found - names.begin()));
  });
  option.choices.assign(names.begin(), names.end());
  return option;
}

void replay_options(const Usage& usage, std::span<const GivenOption> options) {
  for (const auto& [name, value] : options) {
    const auto option = std::ranges::find(usage, name, &OptionSpec::name);
    if (option == usage.end() || !option->portable) {
      throw InputError(fmt::format("a saved run cannot hold the option {}", quote(name)));
    }
    option->take(value);
  }
}

}  // namespace gramarye
