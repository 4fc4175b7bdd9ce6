// The model of a saved run, to JSON and back. A checksum guards against accidents only, so whatever
// the layers below take for granted is checked on the way in.
#include <algorithm>

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/files/files.hpp"
#include "jobs/results/names.hpp"
#include "jobs/saved/run_json.hpp"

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
  std::vector<decltype(convert(list))> items;
  for (const Json& item : list.get_ref<const Json::array_t&>()) items.push_back(convert(item));
  return items;
}

template <class Items, class Convert>
Json list_json(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

std::string text_from(const Json& json) { return json.get<std::string>(); }
double number_from(const Json& json) { return json.get<double>(); }

std::optional<std::string> optional_text(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(text_from(json));
}

std::uint32_t whole_from(const Json& json) {
  require(json.is_number_unsigned() && json.get<std::uint64_t>() <= UINT32_MAX, "a count");
  return json.get<std::uint32_t>();
}

Json source_json(const Source& source) {
  const bool text = find_invalid_text(source.text) == std::string_view::npos;
  return Object()("name", source.name)(text ? "text" : "hex",
                                       text ? source.text : boost::algorithm::hex(source.text))
      .done();
}

Source source_from(const Json& json) {
  Source source{text_from(json.at("name"))};
  try {
    source.text = json.contains("hex") ? boost::algorithm::unhex(text_from(json.at("hex")))
                                       : text_from(json.at("text"));
  } catch (const boost::algorithm::hex_decode_error&) {
    require(false, "the copy of " + quote(source.name));
  }
  return source;
}

Json include_json(const GrammarFiles::Include& link) {
  return Object()("from", link.from)("path", link.path)("source", link.source).done();
}

GrammarFiles::Include include_from(const Json& json) {
  return {text_from(json.at("from")), text_from(json.at("path")), text_from(json.at("source"))};
}

Json feature_json(const SavedFeature& saved) {
  const Feature& feature = saved.feature;
  Json json = Object()("name", feature.name).done();
  json["type"] = kKindNames.at(static_cast<std::size_t>(feature.type.kind));
  json["categorical"] = feature.categorical;
  json["values"] = feature.type.kind == Kind::text ? Json(feature.texts) : Json(feature.numbers);
  json["thresholds"] = saved.thresholds;
  return json;
}

SavedFeature feature_from(const Json& json) {
  Feature feature{text_from(json.at("name")),
                  {static_cast<Kind>(position_in(kKindNames, json.at("type")))},
                  json.at("categorical").get<bool>()};
  if (feature.type.kind == Kind::text) {
    feature.texts = list_from(json.at("values"), text_from);
  } else {
    feature.numbers = list_from(json.at("values"), number_from);
  }
  const auto whole = [](double value) { return number_value(value).type.kind == Kind::integer; };
  require(std::ranges::is_sorted(feature.texts) && std::ranges::is_sorted(feature.numbers) &&
              (feature.type.kind == Kind::real || std::ranges::all_of(feature.numbers, whole)),
          "the values of " + quote(feature.name));
  return {std::move(feature), list_from(json.at("thresholds"), number_from)};
}

Json value_json(const Value& value) {
  if (value.type.kind == Kind::text) return value.text;
  return value.type.kind == Kind::boolean ? Json(value.number != 0) : Json(value.number);
}

Value value_from(const Json& json) {
  if (json.is_string()) return text_value(text_from(json));
  return json.is_boolean() ? boolean_value(json.get<bool>()) : number_value(number_from(json));
}

Json tree_json(const SavedTree& tree) {
  Json json = Json::array({tree.probability, tree.productions});
  if (tree.noise) json.push_back(Json::array({tree.noise->base, tree.noise->gain}));
  return json;
}

SavedTree tree_from(const Json& json) {
  SavedTree tree{list_from(json.at(1), whole_from), number_from(json.at(0))};
  require(tree.probability > 0 && tree.probability < 1.001 && tree.productions.size() <= kMostNodes,
          "a tree");
  if (json.size() > 2) {
    const LabelNoise noise{number_from(json.at(2).at(0)), number_from(json.at(2).at(1))};
    const auto is_chance = [](double value) { return value > -0.001 && value < 1.001; };
    require(is_chance(noise.base) && is_chance(noise.base + noise.gain), "the noise of a tree");
    tree.noise = noise;
  }
  return tree;
}

Json sample_json(const SavedSample& sample) {
  Json json = Object()("exact", sample.exact).done();
  json["effective_draws"] = or_null(sample.effective_draws);
  json["further_error"] = sample.further_error;
  if (sample.best_rule) json["best_rule"] = tree_json(*sample.best_rule);
  json["listed"] = list_json(sample.listed, tree_json);
  json["drawn"] = list_json(sample.drawn, tree_json);
  return json;
}

SavedSample sample_from(const Json& json) {
  SavedSample sample{.listed = list_from(json.at("listed"), tree_from),
                     .drawn = list_from(json.at("drawn"), tree_from),
                     .exact = json.at("exact").get<bool>(),
                     .further_error = number_from(json.at("further_error"))};
  if (const Json& draws = json.at("effective_draws"); !draws.is_null()) {
    sample.effective_draws = number_from(draws);
  }
  if (json.contains("best_rule")) sample.best_rule = tree_from(json.at("best_rule"));
  require(sample.effective_draws.value_or(1) > 0 && sample.further_error >= 0, "an error");
  return sample;
}

void put_posterior(ObjectWriter& writer, const SavedPosterior& saved) {
  const Overrides& overrides = saved.overrides;
  writer.put("prior", or_null(overrides.prior));
  writer.put("likelihood", or_null(overrides.likelihood));
  writer.put("set", overrides.parameters);
  writer.put("max_nodes", or_null(overrides.max_nodes));
  writer.put("label", or_null(saved.columns.label));
  writer.put("id", or_null(saved.columns.id));
  writer.put("context", saved.columns.context);
  writer.put("split", saved.columns.split);
  if (saved.columns.missing) writer.put("missing", *saved.columns.missing);
  writer.put_each("features", saved.features, feature_json);
  writer.put("relations", saved.relations);
  writer.put("task", name_of(saved.labels.task));
  writer.put("classes", saved.labels.classes);
  writer.put("class_values", list_json(saved.labels.values, value_json));
  writer.put("two_labels", saved.labels.closed);
  writer.put("unit", saved.unit);
  writer.put("data_digest", saved.data_digest);
  writer.put("converged", saved.converged);
  writer.put_each("productions", saved.productions, [](const std::string& text) { return text; });
  writer.put_each("samples", saved.samples, sample_json);
}

bool counts_agree(const SavedPosterior& saved) {
  const std::size_t classes = saved.labels.classes.size();
  const std::size_t runs = saved.samples.size();
  const Task task = saved.labels.task;
  if (saved.labels.values.size() != (task == Task::classes ? classes : 0)) return false;
  if (task == Task::binary) return classes == 2 && (runs == 1 || runs == 2);
  if (task == Task::one_vs_rest) return classes >= 2 && runs == classes;
  return runs == 1 && (classes == 0) == (task == Task::real);
}

SavedPosterior posterior_from(const Json& json) {
  const auto texts = [&](const char* key) { return list_from(json.at(key), text_from); };
  SavedPosterior saved{
      .overrides = {optional_text(json.at("prior")), optional_text(json.at("likelihood")),
                    texts("set")},
      .columns = {.label = optional_text(json.at("label")),
                  .id = optional_text(json.at("id")),
                  .context = texts("context"),
                  .split = texts("split")},
      .features = list_from(json.at("features"), feature_from),
      .relations = texts("relations"),
      .labels = {.task = static_cast<Task>(position_in(kTaskNames, json.at("task"))),
                 .classes = texts("classes"),
                 .values = list_from(json.at("class_values"), value_from),
                 .closed = json.at("two_labels").get<bool>()},
      .unit = number_from(json.at("unit")),
      .data_digest = text_from(json.at("data_digest")),
      .converged = json.at("converged").get<bool>(),
      .productions = texts("productions"),
      .samples = list_from(json.at("samples"), sample_from)};
  if (const Json& nodes = json.at("max_nodes"); !nodes.is_null()) {
    saved.overrides.max_nodes = whole_from(nodes);
  }
  if (json.contains("missing")) saved.columns.missing = texts("missing");
  require(counts_agree(saved), "the number of classes or runs");
  return saved;
}

}  // namespace

void write_model(std::ostream& out, const SavedModel& model) {
  ObjectWriter writer(out);
  writer.put("kind", model.posterior ? "posterior" : "fit");
  writer.put_each("sources", model.grammar.sources, source_json);
  writer.put_each("includes", model.grammar.includes, include_json);
  writer.put_each("plugin_inputs", model.grammar.plugin_inputs, source_json);
  if (model.posterior) {
    put_posterior(writer, *model.posterior);
  } else {
    writer.put_each("options", model.options,
                    [](const auto& option) { return Json::array({option.first, option.second}); });
  }
  writer.finish();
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
    return model;
  }
  model.options = list_from(json.at("options"), [](const Json& option) {
    return std::pair(text_from(option.at(0)), text_from(option.at(1)));
  });
  return model;
}

}  // namespace gramarye
