// Every view of a result comes from its JSON document, as the program's own files do, so a result
// that was read back from a saved run answers in the same way as a fresh one.
#include <cmath>

#include <nlohmann/json.hpp>

#include "data/files/output_file.hpp"
#include "frontends/cli/deliver.hpp"
#include "frontends/report/html.hpp"
#include "jobs/results/frames.hpp"
#include "jobs/saved/run_file.hpp"
#include "state.hpp"

namespace gramarye {
namespace {

using nlohmann::json;

/// Null, which iterates as an empty list, if the document has no such key.
json part_of(const std::string& document, const std::string& key) {
  json parsed = json::parse(document, [&](int depth, json::parse_event_t event, const json& token) {
    return depth != 1 || event != json::parse_event_t::key || token == key;
  });
  return std::move(parsed[key]);
}

double number_at(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_number() ? found->get<double>() : std::nan("");
}

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : ""; }

std::string text_at(const json& object, const char* key) {
  return object.contains(key) ? text_of(object[key]) : "";
}

}  // namespace

std::string Result::State::whole() const {
  return answer ? full_document(*answer) : result_document({"the run", document});
}

Result Result::read(std::string document, const std::string& title) {
  return with_public_errors([&] {
    const bool saved = result_document({title, document}) != document;
    return Result(std::make_shared<const State>(
        State{.document = std::move(document), .can_be_saved = saved}));
  });
}

std::vector<Result::Rule> Result::rules() const {
  std::vector<Rule> rules;
  for (const auto& rule : part_of(json(), "merged_rules")) {
    rules.push_back({text_at(rule, "formula"), number_at(rule, "probability"),
                     number_at(rule, "log_prior"), number_at(rule, "log_likelihood"),
                     text_at(rule, "category")});
  }
  return rules;
}

std::vector<Result::Prediction> Result::predictions() const {
  std::vector<Prediction> predictions;
  for (const auto& row : part_of(json(), "predictions")) {
    const double value = number_at(row, row.contains("mean") ? "mean" : "probability");
    predictions.push_back(
        {text_at(row, "id"), text_at(row, "predicted"), {value, number_at(row, "mcse")}});
  }
  return predictions;
}

std::optional<Result::Estimate> Result::log_evidence() const {
  const auto evidence = part_of(json(), "log_evidence");
  if (!evidence.is_object()) return std::nullopt;
  return Estimate{number_at(evidence, "value"), number_at(evidence, "mcse")};
}

std::vector<std::string> Result::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& warning : part_of(json(), "warnings")) warnings.push_back(text_of(warning));
  return warnings;
}

std::vector<Result::Table> Result::tables() const {
  return with_public_errors([&] {
    std::vector<Table> tables;
    for (ResultFrame& frame : frames_of(state_->whole())) {
      tables.push_back({std::move(frame.name), std::move(frame.columns), std::move(frame.rows)});
    }
    return tables;
  });
}

std::string Result::text() const { return state_->answer ? state_->answer->text() : ""; }

std::string Result::json() const {
  return state_->answer ? json_document(*state_->answer) : state_->whole();
}

std::string Result::html() const {
  return with_public_errors([&] { return html_report(state_->whole()); });
}

std::optional<std::string> Result::saved_run() const {
  if (!state_->can_be_saved) return std::nullopt;
  if (!state_->answer) return state_->document;
  return with_public_errors([&] { return saved_run_text(*state_->answer); });
}

void write_file(const std::string& path, std::string_view text) {
  with_public_errors([&] {
    const OutputClaim claim(path);
    write_atomically(path, text);
  });
}

}  // namespace gramarye
