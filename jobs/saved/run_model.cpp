// The model of a saved run, to JSON and back. A checksum guards against accidents only, so whatever
// the layers below take for granted is checked on the way in.
#include "jobs/saved/run_model.hpp"

#include <algorithm>

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/files/files.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// In the order of Kind.
constexpr std::array<std::string_view, 4> kKindNames = {"boolean", "integer", "real", "text"};

void require(bool holds, std::string_view what) {
  if (!holds) throw InputError(fmt::format("{} cannot be right", what));
}

template <std::size_t Count>
std::size_t position_in(const std::array<std::string_view, Count>& names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  require(found != names.end(), quote(name.get<std::string>()));
  return static_cast<std::size_t>(found - names.begin());
}

template <class Convert>
auto list_from(const Json& list, Convert convert) {
  return transformed(list.get_ref<const Json::array_t&>(), convert);
}

std::uint32_t whole_from(const Json& json) {
  require(json.is_number_unsigned() && json.get<std::uint64_t>() <= UINT32_MAX, "a count");
  return json.get<std::uint32_t>();
}

Json source_json(const Source& source) {
  const bool text = find_invalid_text(source.text) == std::string_view::npos;
  return {{"name", source.name},
          {text ? "text" : "hex", text ? source.text : boost::algorithm::hex(source.text)}};
}

Source source_from(const Json& json) {
  Source source{json.at("name")};
  try {
    source.text = json.contains("hex") ? boost::algorithm::unhex(json.at("hex").get<std::string>())
                                       : json.at("text").get<std::string>();
  } catch (const boost::algorithm::hex_decode_error&) {
    require(false, "the copy of " + quote(source.name));
  }
  return source;
}

Json include_json(const GrammarFiles::Include& link) {
  return {{"from", link.from}, {"path", link.path}, {"source", link.source}};
}

GrammarFiles::Include include_from(const Json& json) {
  return {json.at("from"), json.at("path"), json.at("source")};
}

Json feature_json(const SavedFeature& saved) {
  const Feature& feature = saved.feature;
  return {{"name", feature.name},
          {"type", kKindNames.at(static_cast<std::size_t>(feature.type.kind))},
          {"categorical", feature.categorical},
          {"values", feature.type.kind == Kind::text ? Json(feature.texts) : Json(feature.numbers)},
          {"thresholds", saved.thresholds},
          {"incomplete", saved.incomplete}};
}

SavedFeature feature_from(const Json& json) {
  Feature feature{json.at("name"),
                  {static_cast<Kind>(position_in(kKindNames, json.at("type")))},
                  json.at("categorical").get<bool>()};
  if (feature.type.kind == Kind::text) {
    json.at("values").get_to(feature.texts);
  } else {
    json.at("values").get_to(feature.numbers);
  }
  const auto whole = [](double value) { return number_value(value).type.kind == Kind::integer; };
  require(std::ranges::is_sorted(feature.texts) && std::ranges::is_sorted(feature.numbers) &&
              (feature.type.kind == Kind::real || std::ranges::all_of(feature.numbers, whole)),
          "the values of " + quote(feature.name));
  return {std::move(feature), json.at("thresholds"), json.value("incomplete", false)};
}

Json value_json(const Value& value) {
  if (value.type.kind == Kind::text) return value.text;
  return value.type.kind == Kind::boolean ? Json(value.number != 0) : Json(value.number);
}

Value value_from(const Json& json) {
  if (json.is_string()) return text_value(json);
  return json.is_boolean() ? boolean_value(json.get<bool>()) : number_value(json);
}

Json tree_json(const SavedTree& tree) {
  Json json = Json::array({tree.probability, tree.productions});
  if (tree.noise) json.push_back(Json::array({tree.noise->base, tree.noise->gain}));
  if (tree.noise && !tree.noise->leaves.empty()) json.push_back(tree.noise->leaves);
  return json;
}

SavedTree tree_from(const Json& json) {
  SavedTree tree{list_from(json.at(1), whole_from), json.at(0)};
  require(tree.probability > 0 && tree.probability < 1.001 && tree.productions.size() <= kMostNodes,
          "a tree");
  if (json.size() > 2) {
    const LabelNoise noise{json.at(2).at(0), json.at(2).at(1)};
    const auto is_chance = [](double value) { return value > -0.001 && value < 1.001; };
    require(is_chance(noise.base) && is_chance(noise.base + noise.gain), "the noise of a tree");
    tree.noise = noise;
    if (json.size() > 3) json.at(3).get_to(tree.noise->leaves);
  }
  return tree;
}

Json sample_json(const SavedSample& sample) {
  Json json = {{"exact", sample.exact},
               {"effective_draws", sample.effective_draws},
               {"further_error", sample.further_error}};
  if (sample.searched) json["searched"] = true;
  if (sample.best_rule) json["best_rule"] = tree_json(*sample.best_rule);
  json["listed"] = transformed(sample.listed, tree_json);
  json["drawn"] = transformed(sample.drawn, tree_json);
  return json;
}

SavedSample sample_from(const Json& json) {
  SavedSample sample{.listed = list_from(json.at("listed"), tree_from),
                     .drawn = list_from(json.at("drawn"), tree_from),
                     .exact = json.at("exact").get<bool>(),
                     .further_error = json.at("further_error"),
                     .searched = json.value("searched", false)};
  json.at("effective_draws").get_to(sample.effective_draws);
  if (json.contains("best_rule")) sample.best_rule = tree_from(json.at("best_rule"));
  require(sample.effective_draws.value_or(1) > 0 && sample.further_error >= 0, "an error");
  return sample;
}

void put_posterior(ResultDocument& document, const SavedPosterior& saved) {
  const Overrides& overrides = saved.overrides;
  const DataOptions& columns = saved.columns;
  document.put({{"prior", overrides.prior},
                {"likelihood", overrides.likelihood},
                {"set", overrides.parameters},
                {"max_nodes", overrides.max_nodes},
                {"label", columns.label},
                {"id", columns.id},
                {"repeats", columns.repeats},
                {"cutoff", saved.cutoff},
                {"context", columns.context},
                {"split", columns.split},
                {"relabel", columns.relabel},
                {"scene_labels", columns.scene_labels},
                {"missing", columns.missing},
                {"features", transformed(saved.features, feature_json)},
                {"relations", saved.relations},
                {"task", saved.task},
                {"classes", saved.labels.classes},
                {"class_values", transformed(saved.labels.values, value_json)},
                {"two_labels", saved.labels.closed},
                {"centre", saved.centre},
                {"unit", saved.unit},
                {"data_digest", saved.data_digest},
                {"converged", saved.converged},
                {"productions", saved.productions}});
  if (!saved.alphabet.empty()) document.put({{"alphabet", saved.alphabet}});
  document.put_list("samples", saved.samples, sample_json);
}

SavedPosterior posterior_from(const Json& json) {
  SavedPosterior saved{.features = list_from(json.at("features"), feature_from),
                       .relations = json.at("relations"),
                       .task = json.at("task"),
                       .labels = {.classes = json.at("classes"),
                                  .values = list_from(json.at("class_values"), value_from),
                                  .closed = json.at("two_labels")},
                       .unit = json.at("unit"),
                       .data_digest = json.at("data_digest"),
                       .converged = json.at("converged"),
                       .productions = json.at("productions"),
                       .samples = list_from(json.at("samples"), sample_from)};
  json.at("prior").get_to(saved.overrides.prior);
  json.at("likelihood").get_to(saved.overrides.likelihood);
  json.at("set").get_to(saved.overrides.parameters);
  if (!json.at("max_nodes").is_null()) saved.overrides.max_nodes = whole_from(json["max_nodes"]);
  json.at("label").get_to(saved.columns.label);
  json.at("id").get_to(saved.columns.id);
  json.at("context").get_to(saved.columns.context);
  json.at("split").get_to(saved.columns.split);
  // The first runs to be saved lack these.
  json.value("missing", Json()).get_to(saved.columns.missing);
  json.value("relabel", Json::array()).get_to(saved.columns.relabel);
  json.value("alphabet", Json::array()).get_to(saved.alphabet);
  saved.columns.scene_labels = json.value("scene_labels", false);
  json.value("centre", Json()).get_to(saved.centre);
  json.value("repeats", Json()).get_to(saved.columns.repeats);
  json.value("cutoff", Json()).get_to(saved.cutoff);
  require(saved.unit > 0, "the spread of the labels");
  return saved;
}

}  // namespace

ResultDocument document_of(const SavedModel& model) {
  ResultDocument document(
      {{"kind", model.posterior ? "posterior" : "fit"},
       {"sources", transformed(model.grammar.sources, source_json)},
       {"includes", transformed(model.grammar.includes, include_json)},
       {"plugin_inputs", transformed(model.grammar.plugin_inputs, source_json)}});
  if (model.posterior) put_posterior(document, *model.posterior);
  if (!model.posterior) document.put({{"options", model.options}});
  return document;
}

SavedModel model_from(const Json& json) {
  require(json.is_object(), "its model");
  SavedModel model{{list_from(json.at("sources"), source_from),
                    list_from(json.at("includes"), include_from),
                    list_from(json.at("plugin_inputs"), source_from)}};
  require(!model.grammar.sources.empty(), "its grammar");
  constexpr std::array<std::string_view, 2> kModelNames = {"posterior", "fit"};
  if (position_in(kModelNames, json.at("kind")) == 0) {
    model.posterior = posterior_from(json);
  } else {
    json.at("options").get_to(model.options);
  }
  return model;
}

}  // namespace gramarye
