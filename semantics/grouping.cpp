#include "semantics/grouping.hpp"

#include <algorithm>
#include <numeric>

#include <boost/unordered/unordered_flat_map.hpp>

#include "semantics/columnar/ranges.hpp"

namespace gramarye {
namespace {

/// Splits rows by one column after another. Codes are packed into a key, which is renumbered
/// whenever it is about to overflow, so the result is exact and takes one pass a column.
class Splitter {
 public:
  explicit Splitter(std::size_t rows) : keys_(rows) {}

  void split(const std::vector<std::uint32_t>& codes, std::uint64_t levels) {
    const std::uint64_t radix = levels + 1;
    if (bound_ > std::numeric_limits<std::uint64_t>::max() / radix) renumber();
    if (all_distinct_) return;
    for (std::size_t row = 0; row < keys_.size(); ++row) {
      keys_[row] = keys_[row] * radix + std::min<std::uint64_t>(codes[row], levels);
    }
    bound_ *= radix;
  }
  void split(const Feature& feature) {
    split(feature.codes, std::max(feature.numbers.size(), feature.texts.size()));
  }

  Grouping finish() {
    if (!all_distinct_) renumber();
    Grouping grouping;
    grouping.group_of.assign(keys_.begin(), keys_.end());
    for (std::uint32_t row = 0; row < keys_.size(); ++row) {
      if (keys_[row] == grouping.first_rows.size()) grouping.first_rows.push_back(row);
    }
    return grouping;
  }

 private:
  void renumber() {
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> numbers;
    for (std::uint64_t& key : keys_) key = numbers.try_emplace(key, numbers.size()).first->second;
    bound_ = numbers.size();
    all_distinct_ = bound_ == keys_.size();
  }

  std::vector<std::uint64_t> keys_;
  std::uint64_t bound_ = 1;
  bool all_distinct_ = false;
};

Grouping each_row_alone(std::size_t count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0U);
  return {rows, rows};
}

bool looks_beyond_x(const Expr& expr) {
  if (expr.op == Op::column && expr.args[0].op == Op::self) return false;
  return expr.type.kind == Kind::object ||
         std::ranges::any_of(expr.args, [](const Expr& part) { return looks_beyond_x(part); });
}

}  // namespace

bool looks_beyond_x(const Grammar& grammar) {
  return std::ranges::any_of(grammar.productions, [](const Production& production) {
    return looks_beyond_x(production.meaning);
  });
}

std::vector<bool> columns_read(const Grammar& grammar, const Objects& objects) {
  std::vector<bool> read(objects.features.size());
  for_each_term(grammar, [&](const Expr& part) {
    if (part.op == Op::column) read[part.index] = true;
  });
  return read;
}

Grouping group_by_meaning(const Grammar& grammar, const Objects& objects) {
  if (looks_beyond_x(grammar)) return each_row_alone(objects.rows);
  const std::vector<bool> read = columns_read(grammar, objects);
  Splitter splitter(objects.rows);
  for (std::size_t i = 0; i < read.size(); ++i) {
    if (read[i]) splitter.split(objects.features[i]);
  }
  return splitter.finish();
}

Grouping group_by_identity(const Grammar& grammar, const Objects& objects) {
  Splitter splitter(objects.rows);
  if (looks_beyond_x(grammar)) {
    if (!objects.relations.empty()) return each_row_alone(objects.rows);
    if (!objects.scenes.empty()) splitter.split(objects.scenes, objects.rows);
  }
  for (const Feature& feature : objects.features) splitter.split(feature);
  return splitter.finish();
}

}  // namespace gramarye
