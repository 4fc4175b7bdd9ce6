#include "jobs/results/document.hpp"

#include <sstream>

#include "grammar/vectors.hpp"

namespace gramarye {

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

ResultDocument::Entry& ResultDocument::entry(const std::string& key) {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  return found != entries_.end() ? *found : entries_.emplace_back();
}

void ResultDocument::put(Json object) {
  for (auto& [key, value] : object.get_ref<Json::object_t&>()) {
    entry(key) = {key, std::make_shared<Json>(std::move(value))};
  }
}

void ResultDocument::add_warnings(const std::vector<std::string>& first) {
  const Json own = get("warnings");
  if (!own.is_array()) return;
  put_list("warnings", [own, &first](const Visit& visit) {
    std::vector<Json> all(first.begin(), first.end());
    append_new(all, own);
    std::ranges::for_each(all, visit);
  });
}

std::vector<std::string> ResultDocument::keys() const { return transformed(entries_, &Entry::key); }

Json ResultDocument::get(std::string_view key) const {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end()) return {};
  if (found->value) return *found->value;
  Json list = Json::array();
  found->items([&](const Json& item) {
    list.push_back(item);
    return true;
  });
  return list;
}

bool ResultDocument::for_each(std::string_view key, const Visit& visit) const {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end() || (found->value && !found->value->is_structured())) return false;
  if (!found->value) {
    found->items(visit);
  } else if (found->value->is_object()) {
    visit(*found->value);
  } else {
    for (auto item = found->value->begin(); item != found->value->end() && visit(*item);) ++item;
  }
  return true;
}

void ResultDocument::write(std::ostream& out) const {
  for (const auto& [key, value, items] : entries_) {
    out << (&key == &entries_[0].key ? "{\n  " : ",\n  ") << json_text(key) << ": ";
    if (value && !value->is_array()) {
      out << json_text(*value);
      continue;
    }
    std::string_view comma;
    bool own_line = false;
    out << '[';
    for_each(key, [&](const Json& item) {
      own_line = item.is_structured();
      return !(out << std::exchange(comma, ",") << (own_line ? "\n    " : "") << json_text(item))
                  .fail();
    });
    out << (own_line ? "\n  ]" : "]");
  }
  out << "\n}\n";
}

std::string ResultDocument::text() const {
  std::ostringstream out;
  // Otherwise it would answer a lack of memory by losing the rest of its text.
  out.exceptions(std::ios::badbit);
  write(out);
  return std::move(out).str();
}

}  // namespace gramarye
