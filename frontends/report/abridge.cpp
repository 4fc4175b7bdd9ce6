#include "frontends/report/abridge.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace gramarye {
namespace {

constexpr std::size_t kBytesOfValue = 20;
constexpr std::size_t kBytesOfList = 500'000;
constexpr std::size_t kFewestItems = 50;
constexpr std::size_t kLongestText = 2000;
/// JavaScript would round a seed above this.
constexpr std::uint64_t kLargestExactInteger = std::uint64_t{1} << 53;

void cut_text(std::string& text) {
  if (text.size() <= kLongestText) return;
  std::size_t end = kLongestText;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  text.resize(end);
  text += "…";
}

bool is_unlabelled(const Json& prediction) {
  return prediction.contains("observed") && prediction["observed"].is_null();
}

/// Keeps about `wanted` items, in order. Steps of the golden ratio spread them evenly, and unlike a
/// stride cannot fall in with the period of an experiment's design.
void sample_list(Json::array_t& items, std::string_view name, std::size_t wanted) {
  if (name.ends_with("rules")) {
    items.resize(wanted);
    return;
  }
  // A few unlabelled rows among many are the ones that were asked about.
  const bool spare_unlabelled =
      name == "predictions" &&
      static_cast<std::size_t>(std::ranges::count_if(items, is_unlabelled)) <= wanted / 2;
  const double share = static_cast<double>(wanted) / static_cast<double>(items.size());
  Json::array_t kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (std::fmod(static_cast<double>(i) * std::numbers::phi, 1) < share ||
        (spare_unlabelled && is_unlabelled(items[i]))) {
      kept.push_back(std::move(items[i]));
    }
  }
  items = std::move(kept);
}

struct Loss {
  std::size_t kept = 0;
  std::size_t total = 0;
};
using Losses = std::map<std::string, Loss>;

/// Returns roughly how many bytes are left of the value, whose key is `name`.
std::size_t abridge(Json& value, const std::string& name, Losses& losses) {
  if (value.is_number_unsigned() && value.get<std::uint64_t>() > kLargestExactInteger) {
    value = value.dump();
  }
  std::size_t bytes = kBytesOfValue;
  if (auto* text = value.get_ptr<Json::string_t*>()) {
    cut_text(*text);
    bytes += text->size();
  } else if (auto* members = value.get_ptr<Json::object_t*>()) {
    // The page draws a curve's error at each point, not the rows behind it.
    if (name == "points") members->erase("predictions");
    if (name == "cells") members->erase("features");
    for (auto& [key, member] : *members) bytes += abridge(member, key, losses);
  } else if (auto* items = value.get_ptr<Json::array_t*>()) {
    for (Json& item : *items) bytes += abridge(item, name, losses);
    const std::size_t total = items->size();
    const std::size_t wanted = std::max(kFewestItems, total * kBytesOfList / bytes);
    if (total <= wanted) return bytes;
    sample_list(*items, name, wanted);
    losses[name].kept += items->size();
    losses[name].total += total;
    bytes = bytes / total * items->size();
  }
  return bytes;
}

}  // namespace

std::string abridge_result(const ResultDocument& document) {
  Json result;
  for (const std::string& key : document.keys()) {
    if (key != "draws" && key != "export") result[key] = document.get(key);
  }
  Losses losses;
  abridge(result, "", losses);
  Json& abridged = result["abridged"] = Json::object();
  for (const auto& [name, loss] : losses) {
    abridged[name]["kept"] = loss.kept;
    abridged[name]["total"] = loss.total;
  }
  return json_text(result);
}

}  // namespace gramarye
