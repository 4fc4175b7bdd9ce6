#include "cli/arguments.hpp"

#include <algorithm>
#include <charconv>
#include <thread>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "io/names.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

using Strings = std::vector<std::string>;

/// Declares options under one heading of the help. Values are read here rather than by CLI11, which
/// takes "-1" for a huge unsigned number, "010" for eight and "nan" for a number in any range.
class Section {
 public:
  Section(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  CLI::Option* each(const std::string& name, const std::string& value, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
    const auto take_all = [take](const CLI::results_t& texts) {
      std::ranges::for_each(texts, take);
      return true;
    };
    return command_.add_option(name, take_all, help)
        ->type_name(value)
        ->group(heading_)
        ->take_last();
  }

  template <class Text>
  CLI::Option* text(const std::string& name, const std::string& value, Text& target,
                    const std::string& help) {
    return each(name, value, help, [&target](const std::string& text) { target = text; });
  }

  void repeated(const std::string& name, const std::string& value, Strings& target,
                const std::string& help) {
    each(name, value, help + "; repeatable", [&target](const std::string& text) {
      target.push_back(text);
    })->take_all();
  }

  void columns(const std::string& name, Strings& target, const std::string& help) {
    each(name, "A,B", help, [&target](const std::string& text) {
      for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        target.push_back(CLI::detail::trim_copy(text.substr(start, end - start)));
        start = end + 1;
      }
    })->take_all();
  }

  template <class Number, class Target>
  void number(const std::string& name, const std::string& value, Target& target, Number low,
              Number high, const std::string& help) {
    each(name, value, help, [=, &target](const std::string& text) {
      const std::optional<Number> number = read_number<Number>(text);
      if (!number || *number < low || *number > high) {
        throw InputError(fmt::format("{} takes a {} from {} to {}, not {}", name,
                                     std::is_integral_v<Number> ? "whole number" : "number", low,
                                     high, quote(text)));
      }
      const Number checked = *number;
      target = checked;
    });
  }

  template <class Enum>
  void choice(const std::string& name, Enum& target, std::span<const std::string_view> names,
              const std::string& help) {
    each(name, "NAME", help, [=, &target](const std::string& text) {
      const auto found = std::ranges::find(names, fold_case(text));
      if (found == names.end()) {
        throw InputError(
            fmt::format("{} takes one of {}, not {}", name, fmt::join(names, ", "), quote(text)));
      }
      target = static_cast<Enum>(found - names.begin());
    });
  }

  void flag(const std::string& name, bool& target, const std::string& help) {
    command_.add_flag_callback(name, [&target] { target = true; }, help)->group(heading_);
  }

 private:
  template <class Number>
  static std::optional<Number> read_number(const std::string& text) {
    const std::optional<double> real = parse_number(text);
    if constexpr (std::is_integral_v<Number>) {
      Number whole = 0;
      const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), whole);
      if (fault == std::errc() && end == text.data() + text.size()) return whole;
      // As in --steps 1e6.
      const double most = std::min<double>(kLargestInteger, std::numeric_limits<Number>::max());
      if (!real || *real < 0 || *real > most || *real != std::floor(*real)) return std::nullopt;
      return static_cast<Number>(*real);
    } else {
      return real;
    }
  }

  CLI::App& command_;
  std::string heading_;
};

void add_model_options(CLI::App& command, Arguments& to) {
  Section section(command, "Model");
  Overrides& overrides = to.overrides;
  section.repeated("--set", "NAME=VALUE", overrides.parameters,
                   "Set a parameter of the prior or likelihood");
  section.text("--prior", "NAME", overrides.prior, "Use this prior: fixed or dirichlet");
  section.text("--likelihood", "NAME", overrides.likelihood,
               "Use this likelihood instead of the grammar's");
  section.number(
      "--max-nodes", "N", overrides.max_nodes, 1U, kMostNodes,
      fmt::format("Largest tree that the prior allows (default {})", PriorSettings().max_nodes));
  section.repeated("--plugin", "FILE", to.plugins, "Load a plugin library");
}

char parse_separator(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() == 1 && std::string_view(",;|: \t").find(text[0]) != std::string_view::npos)
    return text[0];
  throw InputError(fmt::format("--separator takes one of , ; | : tab space, not {}", quote(text)));
}

void add_data_options(CLI::App& command, Arguments& to) {
  DataOptions& data = to.columns;
  Section roles(command, "Columns");
  roles.text("--label", "COLUMN", data.label,
             "The labels (default `label`); a row with none is only predicted");
  roles.text("--positive", "VALUE", data.labels.positive,
             "The label that is the concept; 1, true, yes and + need no option");
  roles.text("--id", "COLUMN", data.id, "The names of the rows (default `id`)");
  roles.columns("--features", data.features, "Use only these columns as features");
  roles.columns("--ignore", data.ignore, "Leave these columns out");
  roles.columns("--categorical", data.categorical, "Treat these columns as categories");
  roles.columns("--numeric", data.numeric, "Treat these columns as quantities");
  roles.number(
      "--max-thresholds", "N", data.max_thresholds, 1U, 1'000'000U,
      fmt::format("Most thresholds for a numeric column (default {})", data.max_thresholds));
  roles.columns("--context", data.context, "The columns that name each row's scene");
  roles.columns("--trial", data.trial, "The columns that say which rows arrive together");
  roles.text("--relations", "FILE", to.relations,
             "Related pairs of ids, in columns relation, from, to");

  Section reading(command, "Reading tables");
  reading.repeated("--where", "COLUMN=VALUE", data.where,
                   "Keep only these rows; != leaves them out");
  reading.columns("--split", data.split, "Make a feature of each character, as in 0101");
  reading.columns("--columns", to.reading.columns,
                  "Name the columns of a file with no header; an empty name skips one");
  reading.each("--separator", "CHAR", "One of , ; | : tab space (default: found from the file)",
               [&to](const std::string& text) { to.reading.separator = parse_separator(text); });
  reading.text("--encoding", "NAME", to.reading.encoding,
               "If not UTF-8: windows-1252, utf-16, ...");
}

void add_seed(Section& section, Arguments& to) {
  section.number<std::uint64_t>("--seed", "N", to.run.settings.seed, 0, UINT64_MAX,
                                "The same seed gives the same result (default 1)");
}

Section add_run_options(CLI::App& command, Arguments& to) {
  RunSettings& settings = to.run.settings;
  Section section(command, "Inference");
  section.flag("--two-category", to.run.two_category,
               "Mix learning the concept and learning its opposite");
  section.flag("--one-vs-rest", to.columns.labels.one_vs_rest,
               "Learn each class against the rest (default with over two)");
  section.number(
      "--tolerance", "E", settings.tolerance, 1e-9, 1.0,
      fmt::format("Stop when every standard error is below E (default {})", settings.tolerance));
  section.number("--budget", "X", settings.budget, 1e-6, 1e6, "Allow X times the usual work");
  section.number<std::uint64_t>("--steps", "N", settings.steps, 1, 1'000'000'000'000,
                                "Run exactly N steps in each chain instead");
  section.number("--chains", "N", settings.chains, 1U, 1024U, "Independent chains or populations");
  section.number("--time-limit", "S", settings.time_limit_seconds, 1e-3, 1e8,
                 "Stop after about S seconds");
  add_seed(section, to);
  section.number("--threads", "N", settings.threads, 1U, 1024U,
                 "Threads to use (default: all); the result is the same");
  return section;
}

void take_rule_target(const std::string& text, Arguments& to) {
  const std::size_t at = text.find('=');
  if (at == std::string::npos || at == 0 || at + 1 == text.size()) {
    throw InputError(fmt::format("--save-rule takes NAME=FILE, not {}", quote(text)),
                     "as in --save-rule dax=dax.gram");
  }
  to.run.rule_name = text.substr(0, at);
  to.rule_file = text.substr(at + 1);
}

void add_infer_options(CLI::App& command, Arguments& to) {
  Section run = add_run_options(command, to);
  run.choice("--engine", to.run.settings.engine, kEngineNames,
             "auto (default), tempering, smc, exact, or mcmc, the paper's sampler");
  run.choice("--estimator", to.run.settings.estimator, kEstimatorNames,
             "visits (default), or distinct, the paper's biased estimator");
  run.text("--start", "FORMULA", to.run.start, "Start every chain from this rule");
  Section results(command, "Results");
  results.text("--test", "FILE", to.test,
               "Predict these rows instead of DATA's, and score any labels");
  results.number("--folds", "K", to.run.folds, 2U, 1'000'000U, "Also cross-validate in K folds");
  results.number("--top", "N", to.run.top, 1U, 100'000U,
                 fmt::format("Rules to list (default {})", to.run.top));
  results.each("--save-rule", "NAME=FILE", "Write the best rule as `def NAME(x)`, for `include`",
               [&to](const std::string& text) { take_rule_target(text, to); });
}

CLI::App& add_command(CLI::App& app, Arguments& to, Command id, const std::string& name,
                      const std::string& help, const Strings& examples) {
  CLI::App& command = *app.add_subcommand(name, help)->group("Commands");
  command.callback([&to, id] { to.command = id; });
  command.footer(fmt::format("Examples:\n  gramarye {} {}", name,
                             fmt::join(examples, fmt::format("\n  gramarye {} ", name))));
  Section general(command, "Options");
  general.flag("--json", to.json, "Print the result as JSON");
  if (id == Command::presets) {
    general.text("NAME", "", to.grammar, "Print this preset's text");
    return command;
  }
  general.text("GRAMMAR", "", to.grammar, "A .gram file or a preset's name")->required();
  general.text("DATA", "", to.data, "A table such as a CSV file; - is standard input")
      ->required(id != Command::sample && id != Command::check);
  add_model_options(command, to);
  add_data_options(command, to);
  return command;
}

void add_commands(CLI::App& app, Arguments& to) {
  const std::string example = "rr_dnf examples/medin_schaffer_1978.csv";
  add_infer_options(add_command(app, to, Command::infer, "infer",
                                "Find the posterior over rules, and predict each row",
                                {example, example + " --set b=6 --json",
                                 "my.gram train.csv --label class --positive A --test test.csv"}),
                    to);
  add_run_options(add_command(app, to, Command::curve, "curve",
                              "Predict each trial from the earlier ones: a learning curve",
                              {example, "my.gram sets.csv --context set --json"}),
                  to);
  Section(add_command(app, to, Command::score, "score", "Give one formula's prior and likelihood",
                      {example + " 'x.f1 == 0 and x.f3 == 0'"}),
          "Options")
      .text("FORMULA", "", to.formula, "A formula that the grammar derives")
      ->required();
  Section sample(add_command(app, to, Command::sample, "sample", "Draw formulas from the prior",
                             {"rr_dnf", example + " -n 100 --max-nodes 30"}),
                 "Options");
  sample.number("-n,--count", "N", to.count, 1U, 1'000'000U,
                fmt::format("How many (default {})", to.count));
  add_seed(sample, to);
  add_command(app, to, Command::check, "check", "Find faults in a grammar, and describe its prior",
              {"my.gram", "my.gram data.csv"});
  add_command(app, to, Command::presets, "presets", "List the built-in grammars, or print one",
              {"--json", "rr_dnf > my.gram"});
}

/// CLI11 would only list what it could not place; this finds the word that was meant.
void reject_extras(const CLI::App& app) {
  const Strings extras = app.remaining(true);
  const auto extra =
      std::ranges::find_if(extras, [](const std::string& word) { return word != "--"; });
  if (extra == extras.end()) return;
  const std::string word = extra->substr(0, extra->find('='));
  Strings names;
  std::string usage = "gramarye";
  if (app.get_subcommands().empty()) {
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  } else {
    const CLI::App& command = *app.get_subcommands()[0];
    usage += " " + command.get_name();
    for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  }
  const std::string guess = did_you_mean(word, names);
  throw InputError(fmt::format("`{}` does not take {}", usage, quote(word)),
                   guess.empty() ? fmt::format("see `{} --help`", usage) : guess);
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv, std::ostream& out) {
  Arguments arguments;
  arguments.run.settings.threads = std::max(1U, std::thread::hardware_concurrency());
  CLI::App app(
      "Bayesian induction over probabilistic grammars: a grammar and a table in, a "
      "posterior over rules out.",
      "gramarye");
  app.set_version_flag("--version", "gramarye " GRAMARYE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  add_commands(app, arguments);
  app.footer(
      "Start with:\n  gramarye infer rr_dnf examples/medin_schaffer_1978.csv\n"
      "  gramarye infer --help");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request, out);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    reject_extras(app);
    const auto given = app.get_subcommands();
    throw InputError(error.what(), fmt::format("see `gramarye {}--help`",
                                               given.empty() ? "" : given[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    throw InputError("a command is needed: infer, curve, score, sample, check or presets",
                     "see `gramarye --help`");
  }
  return arguments;
}

}  // namespace gramarye
