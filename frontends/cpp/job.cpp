// A Job gives its values straight to the command's table of options, so nothing is quoted or parsed
// on the way, and this file names no option.
#include <algorithm>
#include <cmath>
#include <set>

#include <dlfcn.h>
#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/files/files.hpp"
#include "data/reading/records.hpp"
#include "frontends/cli/arguments.hpp"
#include "semantics/plugin_calls.hpp"
#include "state.hpp"

namespace gramarye {
namespace {

/// "max_nodes" for --max-nodes, "count" for -n,--count and "data" for DATA.
std::string key_of(std::string_view name) {
  const std::size_t dashes = name.find("--");
  std::string key = fold_case(name.substr(dashes == std::string_view::npos ? 0 : dashes + 2));
  std::ranges::replace(key, '-', '_');
  return key;
}

CommandInfo find_command(std::string_view name) {
  std::vector<std::string> names;
  for (CommandInfo& info : all_commands()) {
    if (info.name == name) return std::move(info);
    names.push_back(info.name);
  }
  throw BadInput(with_hint("there is no command " + quote(name), suggest(name, names)));
}

std::size_t find_option(const Invocation& call, std::string_view name) {
  std::vector<std::string> keys;
  for (const OptionSpec& option : call.usage) {
    if (keys.emplace_back(key_of(option.name)) == key_of(name)) return keys.size() - 1;
  }
  throw BadInput(with_hint(fmt::format("`{}` does not take {}", call.info.name, quote(name)),
                           suggest(key_of(name), keys)));
}

void take_values(Invocation& call, const OptionSpec& option, std::span<const std::string> values) {
  const std::string key = key_of(option.name);
  if (values.empty() && option.required) {
    throw InputError(fmt::format("`{}` needs `{}`", call.info.name, key), option.help);
  }
  if (values.size() > 1 && !option.repeats) {
    throw InputError(fmt::format("`{}` takes one value, but has {}", key, values.size()));
  }
  for (const std::string& value : values) {
    if (option.flag && (value == "false" || value == "0")) continue;
    if (option.flag && value != "true" && value != "1") {
      throw InputError(fmt::format("`{}` is true or false, not {}", key, quote(value)));
    }
    option.take(call.given.emplace_back(option.name, option.flag ? "" : value).second);
  }
}

std::vector<std::string> texts_of(const Job::Column& column) {
  const auto* numbers = std::get_if<std::vector<double>>(&column.cells);
  std::vector<std::string> texts;
  if (numbers == nullptr) {
    const auto& cells = std::get<std::vector<std::string>>(column.cells);
    texts.reserve(cells.size());
    for (const std::string& cell : cells) texts.emplace_back(trim(cell));
    return texts;
  }
  texts.reserve(numbers->size());
  for (const double number : *numbers) {
    // Past this, a run of digits would be read as a code.
    const bool large = std::abs(number) >= 1e15;
    texts.push_back(large ? fmt::format("{:.17e}", number) : fmt::to_string(number));
    if (std::isnan(number)) texts.back().clear();
  }
  return texts;
}

Table table_of(const std::string& name, const std::vector<Job::Column>& columns) {
  const auto refusal = [&](const std::string& why) { return BadInput(name + ": " + why); };
  const auto is_invalid = [](const std::string& text) {
    return find_invalid_text(text) != std::string::npos;
  };
  Table table{.name = name};
  std::set<std::string_view> names;
  for (const Job::Column& given : columns) {
    const Column& column = table.columns.emplace_back(make_column(given.name, texts_of(given)));
    if (is_invalid(column.name) || std::ranges::any_of(column.levels, is_invalid)) {
      throw refusal(
          fmt::format("column {} has a NUL, or text that is not UTF-8", names.size() + 1));
    }
    if (!names.insert(given.name).second) {
      throw refusal("two columns are called " + quote(column.name));
    }
    const auto* texts = std::get_if<std::vector<std::string>>(&given.cells);
    for (std::size_t row = 0; texts != nullptr && row < texts->size(); ++row) {
      if (column.cell(row).empty() && !(*texts)[row].empty()) {
        table.blank_texts.emplace_back(table.columns.size() - 1, row);
      }
    }
    table.rows = table.columns[0].codes.size();
    if (column.codes.size() != table.rows) {
      throw refusal(fmt::format("column {} has {}, but the first has {}", quote(column.name),
                                counted(column.codes.size(), "cell"), table.rows));
    }
  }
  if (table.rows == 0) throw refusal("the table has no rows");
  return table;
}

/// `title`, with a number if it is taken.
template <class Map>
std::string free_name(const Map& taken, const std::string& title) {
  std::string name = title;
  for (int number = 2; taken.contains(name); ++number) name = fmt::format("{} {}", title, number);
  return name;
}

std::string library_file() {
  Dl_info found{};
  return dladdr(reinterpret_cast<void*>(&library_file), &found) != 0 ? found.dli_fname : "";
}

}  // namespace

std::string version() { return GRAMARYE_VERSION; }

struct __attribute__((visibility("hidden"))) Job::State {
  CommandInfo command;
  /// By their place in the command's table of options.
  std::map<std::size_t, std::vector<std::string>> values;
  Host host;
};

Job::Job(std::string_view command) : state_(new State{find_command(command)}) {
  state_->host.plugin_folders = plugin_folders_for(library_file());
}

Job::Job(const Job& other) : state_(new State(*other.state_)) {}

Job& Job::operator=(const Job& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

Job::~Job() = default;

Job& Job::with(std::string_view name, std::string value) {
  state_->values[find_option(Invocation(state_->command), name)].push_back(std::move(value));
  return *this;
}

Job& Job::with(std::string_view name, double value) { return with(name, fmt::to_string(value)); }

Job& Job::with_text(std::string_view name, std::string text, std::string title) {
  title = free_name(state_->host.grammars, title);
  with(name, title);
  state_->host.grammars[title] = {title, std::move(text)};
  return *this;
}

Job& Job::with_table(std::string_view name, const std::vector<Column>& columns) {
  const std::string title = free_name(state_->host.tables, "<" + key_of(name) + ">");
  Table table = table_of(title, columns);
  with(name, title);
  state_->host.tables[title] = std::move(table);
  return *this;
}

Job& Job::with_plugin(std::function<void(gramarye_host*)> set_up) {
  auto& extend = state_->host.extend;
  extend = [earlier = extend, set_up = std::move(set_up)](Registry& registry) {
    if (earlier) earlier(registry);
    add_linked_plugin(registry, "in this program", set_up);
  };
  return *this;
}

Job& Job::on_progress(std::function<void(double)> progress) {
  state_->host.monitor.progress = std::move(progress);
  return *this;
}

Job& Job::on_warning(std::function<void(std::string_view)> warning) {
  state_->host.tell = [warning = std::move(warning)](std::string_view, std::string_view message) {
    if (warning) warning(message);
  };
  return *this;
}

Job& Job::stop_when(std::function<bool()> stop) {
  state_->host.monitor.interrupted = std::move(stop);
  return *this;
}

Result Job::run() const {
  return with_public_errors([&] {
    // First, since a call with a checkpoint uses its host to the last.
    Host host = state_->host;
    Invocation call(state_->command);
    for (std::size_t i = 0; i < call.usage.size(); ++i) {
      const auto given = state_->values.find(i);
      take_values(call, call.usage[i],
                  given != state_->values.end() ? given->second : std::span<const std::string>());
    }
    return Result(std::make_shared<const Result::State>(
        Result::State{.answer = execute(call, host), .can_be_saved = call.info.job}));
  });
}

}  // namespace gramarye
