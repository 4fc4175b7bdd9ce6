// The file is valid JSON with a fixed frame: a first line with the format and a checksum of the
// other lines, then the result, then the model. The frame is found as text, so the checksum is
// tried before anything is parsed and each reader parses only the part that it needs.
#include "jobs/saved/run_file.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <xxhash.h>

#include "data/files/files.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostRunBytes = std::size_t{2048} << 20U;
constexpr std::size_t kDeepest = 32;
constexpr std::size_t kMostKeys = 1000;

constexpr std::string_view kMark = "\"gramarye_run\":";
constexpr std::string_view kBeforeResult = "\"result\": ";
/// A line break cannot occur within a JSON string, and the lines of the result are indented.
constexpr std::string_view kBeforeModel = ",\n\"model\": ";
constexpr std::string_view kEnding = ",\n\"end\": true}\n";

std::string first_line(std::string_view body) {
  return fmt::format("{{{} {}, \"checksum\": \"{:016x}\",\n", kMark, kRunFormat,
                     XXH3_64bits(body.data(), body.size()));
}

[[noreturn]] void fail_damaged(const std::string& name, std::string_view why) {
  throw InputError(fmt::format("{}: the saved run is damaged: {}", name, why),
                   "copy it again, or run the job again with --out");
}

[[noreturn]] void fail_foreign(const std::string& name) {
  throw InputError(fmt::format("{} is not a saved run", name),
                   "`gramarye infer GRAMMAR DATA --out RUN` saves one");
}

void refuse_newer(const std::string& name, double format, int known) {
  if (format <= known) return;
  throw InputError(fmt::format("{} has format {}, from a newer Gramarye; this one reads up to {}",
                               name, format, known),
                   "upgrade Gramarye to read it");
}

/// The format that a saved run states, however it has been laid out since.
std::optional<double> stated_format(std::string_view text) {
  const std::size_t at = text.substr(0, 64).find(kMark);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(' ', at + kMark.size()), text.size()));
  double format = 0;
  std::from_chars(text.data(), text.data() + text.size(), format);
  return format;
}

struct RunParts {
  std::string result;
  std::string model;
};

RunParts open_run(const std::string& name, std::string_view saved) {
  refuse_newer(name, *stated_format(saved), kRunFormat);
  // Git and editors on Windows add carriage returns and byte order marks, which change nothing.
  std::string text(saved.substr(saved.starts_with("\uFEFF") ? 3 : 0));
  std::erase(text, '\r');
  if (text.ends_with('}')) text += '\n';
  const std::string_view body = std::string_view(text).substr(text.find('\n') + 1);
  if (!text.starts_with(first_line(body))) {
    const std::size_t tail = text.size() - std::min<std::size_t>(text.size(), 32);
    const bool whole = text.find("\"end\"", tail) != std::string::npos;
    fail_damaged(name, whole ? "it has been altered since it was written" : "it is cut short");
  }
  const std::size_t split = body.rfind(kBeforeModel);
  const std::size_t model = split + kBeforeModel.size();
  if (!body.starts_with(kBeforeResult) || !body.ends_with(kEnding) ||
      split == std::string_view::npos || model + kEnding.size() > body.size()) {
    fail_damaged(name, "its parts are out of place");
  }
  return {std::string(body.substr(kBeforeResult.size(), split - kBeforeResult.size())) + '\n',
          std::string(body.substr(model, body.size() - kEnding.size() - model))};
}

/// The library copies values by recursion, and finds an object's keys one by one.
bool within_limits(std::string_view json) {
  std::vector<std::size_t> keys = {0};
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char letter = json[i];
    if (letter == '"') quoted = !quoted;
    if (quoted) {
      i += letter == '\\' ? 1 : 0;
    } else if (letter == '{' || letter == '[') {
      keys.push_back(0);
    } else if ((letter == '}' || letter == ']') && keys.size() > 1) {
      keys.pop_back();
    } else if (letter == ':') {
      ++keys.back();
    }
    if (keys.size() > kDeepest || keys.back() > kMostKeys) return false;
  }
  return true;
}

/// Anything but an object if the text is not one.
Json parse_object(std::string_view text) {
  return within_limits(text) ? Json::parse(text, nullptr, false) : Json();
}

}  // namespace

std::string run_file_text(const ResultDocument& result, const std::optional<SavedModel>& model) {
  const auto unended = [](const ResultDocument& document) {
    std::string text = document.text();
    text.pop_back();
    return text;
  };
  const std::string body = fmt::format("{}{}{}{}{}", kBeforeResult, unended(result), kBeforeModel,
                                       model ? unended(document_of(*model)) : "null", kEnding);
  return first_line(body) + body;
}

bool is_saved_run(std::string_view text) { return stated_format(text).has_value(); }

Source read_run_source(const std::string& path) {
  InputFile file(path, kMostRunBytes);
  return {file.name(), file.rest()};
}

ResultDocument result_document(const Source& run) {
  const std::string text = is_saved_run(run.text) ? open_run(run.name, run.text).result : run.text;
  Json document = parse_object(text);
  if (!document.is_object()) {
    if (text.starts_with("{\n  \"format\"")) fail_damaged(run.name, "it is cut short or altered");
    fail_foreign(run.name);
  }
  const auto format = document.find("format");
  if (format != document.end() && format->is_number()) refuse_newer(run.name, *format, kFormat);
  if (!document.contains("command")) fail_foreign(run.name);
  return ResultDocument(std::move(document));
}

SavedModel read_saved_model(const Source& run) {
  if (!is_saved_run(run.text)) {
    if (run.text.empty() || (run.text.starts_with('{') && kMark.starts_with(run.text.substr(1)))) {
      fail_damaged(run.name, "it is cut short");
    }
    result_document(run);
    throw InputError(fmt::format("{} is the output of --json, which lacks the rules", run.name),
                     "save the run with --out");
  }
  const std::string text = open_run(run.name, run.text).model;
  if (text == "null") {
    throw InputError(fmt::format("{} holds a result, but nothing to predict with", run.name),
                     "that takes a run of `infer`, or of `fit` without --by or --model");
  }
  try {
    return model_from(parse_object(text));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    fail_damaged(run.name, what.substr(what.find(' ') + 1));
  } catch (const InputError& error) {
    fail_damaged(run.name, error.what());
  }
}

}  // namespace gramarye
