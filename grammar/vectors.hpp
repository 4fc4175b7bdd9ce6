// What C++23 has as std::ranges::to, append_range and contains.
#pragma once

#include <algorithm>
#include <functional>
#include <ranges>
#include <type_traits>
#include <vector>

namespace gramarye {

/// `convert` of each item, in order.
template <class Items, class Convert>
auto transformed(Items&& items, const Convert& convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *std::ranges::begin(items)))>> results;
  results.reserve(std::ranges::size(items));
  for (auto&& item : items) results.push_back(std::invoke(convert, item));
  return results;
}

/// The sum of `term` of each item, added in order.
template <class Items, class Term>
auto total_of(const Items& items, const Term& term) {
  std::decay_t<decltype(std::invoke(term, *std::ranges::begin(items)))> total{};
  for (const auto& item : items) total += std::invoke(term, item);
  return total;
}

template <class Item, class Items>
void append(std::vector<Item>& items, const Items& more) {
  items.insert(items.end(), std::begin(more), std::end(more));
}

template <class Items, class Item, class Key = std::identity>
bool contains(const Items& items, const Item& item, const Key& key = {}) {
  return std::ranges::find(items, item, key) != std::ranges::end(items);
}

/// Appends those of `more` that `items` lacks.
template <class Item, class Items>
void append_new(std::vector<Item>& items, const Items& more) {
  for (const Item& item : more) {
    if (!contains(items, item)) items.push_back(item);
  }
}

}  // namespace gramarye
