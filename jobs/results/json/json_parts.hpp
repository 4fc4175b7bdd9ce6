// What the JSON results share. Private to the files that write them, since it brings in the JSON
// library, which is slow to compile.
#pragma once

#include <ostream>

#include <nlohmann/json.hpp>

#include "jobs/infer/predictions.hpp"

namespace gramarye {

using Json = nlohmann::ordered_json;

inline constexpr int kFormat = 1;

/// Writes an object a key at a time, with one line for each item of a list, so that a million
/// predictions never sit in memory as JSON.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::ostream& out) : out_(out) {}

  void put(std::string_view key, const Json& value) {
    start(key);
    write(value);
  }

  template <class Item>
  void put_list(std::string_view key, std::size_t count, Item item) {
    start(key);
    out_ << '[';
    for (std::size_t i = 0; i < count && out_; ++i) {
      out_ << (i == 0 ? "\n    " : ",\n    ");
      write(item(i));
    }
    out_ << (count == 0 ? "]" : "\n  ]");
  }

  template <class Items, class Convert>
  void put_each(std::string_view key, const Items& items, Convert convert) {
    put_list(key, items.size(), [&](std::size_t i) { return convert(items[i]); });
  }

  void put_all(const Json& object) {
    for (const auto& [key, value] : object.items()) put(key, value);
  }

  void finish() { out_ << "\n}\n"; }

 private:
  void start(std::string_view key) {
    out_ << (std::exchange(started_, true) ? ",\n  \"" : "{\n  \"") << key << "\": ";
  }
  void write(const Json& value) {
    out_ << value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  std::ostream& out_;
  bool started_ = false;
};

/// Builds an object without the library's initializer lists, which are slow to compile and to run.
struct Object {
  Json json = Json::object();

  template <class Value>
  Object&& operator()(const char* key, Value&& value) && {
    json[key] = std::forward<Value>(value);
    return std::move(*this);
  }
  Json done() && { return std::move(json); }
};

inline Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json number_or_text(double number);
Json json_of(const std::optional<Estimate>& estimate);
Json json_of(const Reading& reading);
Json json_of(const std::optional<Scores>& scores);
/// With the scores of the best rule alone inside.
Json json_of(const std::optional<Scores>& scores, const std::optional<Scores>& best_rule);
Json prediction_json(const Predictions& predictions, const Setup& setup, std::size_t row);
Json settings_of(const Setup& setup);
Json settings_of(const Setup& setup, const RunSettings& run, bool two_category);

void put_data(ObjectWriter& writer, const Setup& setup);
void put_opening(ObjectWriter& writer, std::string_view command, const Setup& setup,
                 std::optional<std::uint64_t> seed);
/// The keys that end the result of every job that samples.
void put_closing(ObjectWriter& writer, const Setup& setup, const RunSettings& run,
                 bool two_category, std::span<const std::string> warnings, double seconds);

}  // namespace gramarye
