// A result as named values, lists and warnings. JSON, CSV, reports and the library's accessors are
// all read from it, so a saved run gives the same as the job that made it. A long list is made an
// item at a time, so a million predictions never sit in memory as JSON.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "semantics/outputs/output_kind.hpp"

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(gramarye::Json& json, const std::optional<Value>& value) {
    json = value ? gramarye::Json(*value) : gramarye::Json();
  }
  static void from_json(const gramarye::Json& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
  }
};

namespace gramarye {

inline constexpr int kFormat = 1;

class ResultDocument {
 public:
  /// Gets an item of a list, and says whether it wants more.
  using Visit = std::function<bool(const Json&)>;
  using Items = std::function<void(const Visit&)>;

  explicit ResultDocument(Json object = Json::object()) { put(std::move(object)); }

  /// Adds each key of an object. One that is already there keeps its place.
  void put(Json object);
  void put_list(const std::string& key, Items items) {
    entry(key) = {key, nullptr, std::move(items)};
  }
  /// `items` must outlive the document.
  template <class Item, class Convert>
  void put_list(const std::string& key, const std::vector<Item>& items, const Convert& convert) {
    put_list(key, [&items, convert](const Visit& visit) {
      for (std::size_t i = 0; i < items.size() && visit(convert(items[i])); ++i) {
      }
    });
  }
  /// Puts what `first` holds, whenever the document is read, ahead of its own warnings.
  void add_warnings(const std::vector<std::string>& first);

  [[nodiscard]] std::vector<std::string> keys() const;
  /// Null if there is no such key.
  [[nodiscard]] Json get(std::string_view key) const;
  /// Visits a list's items, or an object as one item. False if the key holds neither.
  bool for_each(std::string_view key, const Visit& visit) const;

  /// As JSON, with a line for each key and for each object of a list. A number that is not finite
  /// is null.
  void write(std::ostream& out) const;
  [[nodiscard]] std::string text() const;

 private:
  struct Entry {
    std::string key;
    /// One or the other.
    std::shared_ptr<const Json> value;
    Items items;
  };
  Entry& entry(const std::string& key);

  std::vector<Entry> entries_;
};

/// On one line, with any text that is not UTF-8 mended.
std::string json_text(const Json& value);

}  // namespace gramarye
