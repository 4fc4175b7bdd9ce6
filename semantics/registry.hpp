// The functions and likelihoods that a grammar may name. Built-in ones are added by the same calls
// as a plugin's, so nothing downstream can tell them apart.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grammar/load.hpp"
#include "semantics/outputs/output_kind.hpp"
#include "semantics/primitive.hpp"

namespace gramarye {

class Likelihood;
struct LikelihoodInputs;
struct Plugin;

/// A numeric parameter of a likelihood.
struct Parameter {
  std::string name;
  double default_value = 0;
  /// Both ends are allowed. `high` may be infinite, and then `inf` is a legal value.
  double low = 0;
  double high = 1;
  /// Whether the text `unknown` integrates it out.
  bool may_be_unknown = false;
};

/// The objects on which a likelihood needs the rule's output.
enum class Scope {
  labelled,
  universe,  ///< all of the table's
  features,  ///< all, with no two merged unless every feature agrees
  crossed,   ///< every combination of the cells that rules read, as `cross_columns` makes them
};

/// What one label adds to the log likelihood of a Boolean rule that holds of its object, over that
/// of one that does not. For a rule that gives a class, `positive` is what it adds if the rule
/// gives that label. A label that is `age` trials old, from 1 for the last, counts age^-decay
/// times.
struct LabelOdds {
  double positive = 0;
  double negative = 0;
  double decay = 0;
};

struct LikelihoodInfo {
  std::string name;
  std::vector<Parameter> parameters;
  /// The types of rule that it can score, and what kind of output those give.
  std::vector<Kind> kinds;
  const OutputKind* output = &concept_output();
  std::function<std::unique_ptr<Likelihood>(const LikelihoodInputs&)> make;
  Scope scope = Scope::labelled;
  /// The distribution of a new label, from the parameters (none `unknown`) and the number of
  /// classes. Empty if the likelihood gives none: a label is then taken to be what the rule says.
  std::function<LabelNoise(std::span<const std::optional<double>>, std::size_t)> label_noise;
  /// From the same. Only a likelihood that is a product over the labels can say, and then many
  /// rules are reweighted much faster.
  std::function<LabelOdds(std::span<const std::optional<double>>, std::size_t)> label_odds;
  /// Whether it also scores lists, as outputs from an open set.
  bool scores_lists = false;
  /// Whether a user's likelihood may take its name.
  bool yields_name = false;
};

/// A likelihood with a value for each of its parameters.
struct ChosenLikelihood {
  const LikelihoodInfo* info = nullptr;
  /// None for one that is `unknown`, and so integrated out.
  std::vector<std::optional<double>> parameters;
  /// Of its statement, if it has one.
  Place place;

  /// Throws InputError for a bad name or value.
  void set(const Argument& argument);
  /// The distribution of a new label; none if each rule learns its own, as it does of a parameter
  /// that is `unknown`.
  [[nodiscard]] std::optional<LabelNoise> label_noise(std::size_t classes) const;
  /// None if the likelihood gives none, or a label can be impossible.
  [[nodiscard]] std::optional<LabelOdds> label_odds(std::size_t classes) const;
};

/// Load every plugin file, `use` each of a document's `uses`, then call `finish_plugins`. After
/// that it is only read, from any thread. Faults of a plugin are thrown as InputError.
class Registry {
 public:
  using Locate = std::function<std::string(const std::string&)>;

  Registry();
  ~Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  /// Opens a library that the user named. It is set up by `use` or `finish_plugins`.
  void load_plugin_file(const std::string& path);
  /// Sets a plugin up with the directive's options: one loaded by file under that name, else
  /// `<name>.so` in the first of `folders` that has it. `locate` gives the path of a file that
  /// one of its options names, and may throw InputError.
  void use(const Directive& directive, std::span<const std::string> folders, const Locate& locate);
  /// Sets up, with no options, the plugins that were loaded by file and never used.
  void finish_plugins();

  /// These throw InputError if the name is taken, unless by one that yields it.
  void add_type(std::string name);
  void add_primitive(Primitive primitive);
  void add_likelihood(LikelihoodInfo likelihood);

  [[nodiscard]] const std::vector<std::string>& types() const { return types_; }
  [[nodiscard]] const std::vector<Primitive>& primitives() const { return primitives_; }
  [[nodiscard]] const std::vector<LikelihoodInfo>& likelihoods() const { return likelihoods_; }
  /// The likelihood that a directive names, with defaults filled in. Throws InputError if there is
  /// none, or for a bad argument.
  [[nodiscard]] ChosenLikelihood likelihood(const Directive& directive) const;

 private:
  /// First, so that libraries are closed after everything that points into them.
  std::vector<std::shared_ptr<Plugin>> plugins_;
  std::vector<std::string> types_;
  std::vector<Primitive> primitives_;
  std::vector<LikelihoodInfo> likelihoods_;
};

/// Throws InputError if the likelihood cannot score the grammar's rules.
const OutputKind& output_of(const Registry& registry, const ChosenLikelihood& likelihood,
                            const Grammar& grammar);

/// Of the function that a part of a meaning calls, if it calls one.
Intrinsic intrinsic_of(const Expr& term, const Registry& registry);
/// The columns that a call of `cells_of` or `things_with` reads. Throws InputError unless they are
/// written out.
std::vector<std::string> columns_named(const Expr& call);

/// A hint for a word that is not among the choices: the nearest, or else all of them.
std::string suggest(std::string_view word, std::span<const std::string> choices);

/// What a grammar may say about a table; `objects` and `registry` must outlive it. Columns are the
/// features, in order; `withheld` is left to the caller. A numeric column has at most
/// `max_thresholds` thresholds.
Vocabulary make_vocabulary(const Objects& objects, const Registry& registry,
                           std::size_t max_thresholds);

}  // namespace gramarye
