// Every view of a result comes from its document, as the program's own files do.
#include <cmath>

#include "data/files/output_file.hpp"
#include "frontends/cli/deliver.hpp"
#include "frontends/report/html.hpp"
#include "grammar/vectors.hpp"
#include "jobs/results/frames.hpp"
#include "jobs/saved/run_file.hpp"
#include "state.hpp"

namespace gramarye {
namespace {

double number_at(const Json& object, const char* key) {
  const auto found = object.find(key);
  const bool known =
      found != object.end() && found->is_number() && std::isfinite(found->get<double>());
  return known ? found->get<double>() : kUndefined;
}

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

std::string text_at(const Json& object, const char* key) {
  return object.contains(key) ? text_of(object[key]) : "";
}

/// Empty if the result has no such list.
template <class Convert>
auto list_at(const Answer& answer, std::string_view key, const Convert& convert) {
  std::vector<decltype(convert(Json()))> items;
  answer.document(Detail::summary).for_each(key, [&](const Json& item) {
    items.push_back(convert(item));
    return true;
  });
  return items;
}

}  // namespace

Result Result::read(std::string document, const std::string& title) {
  return with_public_errors([&] {
    State state{answer_with(result_document({title, document}), "")};
    if (is_saved_run(document)) state.saved_run = std::move(document);
    return Result(std::make_shared<const State>(std::move(state)));
  });
}

std::vector<Result::Rule> Result::rules() const {
  return list_at(state_->answer, "merged_rules", [](const Json& rule) {
    return Rule{text_at(rule, "formula"), number_at(rule, "probability"),
                number_at(rule, "log_prior"), number_at(rule, "log_likelihood"),
                text_at(rule, "category")};
  });
}

std::vector<Result::Prediction> Result::predictions() const {
  return list_at(state_->answer, "predictions", [](const Json& row) {
    const double value = number_at(row, row.contains("mean") ? "mean" : "probability");
    return Prediction{
        text_at(row, "id"), text_at(row, "predicted"), {value, number_at(row, "mcse")}};
  });
}

std::optional<Result::Estimate> Result::log_evidence() const {
  const Json evidence = state_->answer.document(Detail::summary).get("log_evidence");
  if (!evidence.is_object()) return std::nullopt;
  return Estimate{number_at(evidence, "value"), number_at(evidence, "mcse")};
}

std::vector<std::string> Result::warnings() const {
  return list_at(state_->answer, "warnings", text_of);
}

std::vector<Result::Table> Result::tables() const {
  return with_public_errors([&] {
    return transformed(frames_of(state_->answer.document(Detail::full)), [](ResultFrame& frame) {
      return Table{std::move(frame.name), std::move(frame.columns), std::move(frame.rows)};
    });
  });
}

std::string Result::text() const { return state_->answer.text(); }

std::string Result::json() const { return state_->answer.document(Detail::summary).text(); }

std::string Result::html() const {
  return with_public_errors([&] { return html_report(state_->answer.document(Detail::full)); });
}

std::optional<std::string> Result::saved_run() const {
  if (!state_->can_be_saved) return state_->saved_run;
  return with_public_errors([&] { return saved_run_text(state_->answer); });
}

void write_file(const std::string& path, std::string_view text) {
  with_public_errors([&] {
    const OutputClaim claim(path);
    write_atomically(path, text);
  });
}

}  // namespace gramarye
