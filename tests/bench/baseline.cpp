// The yardstick: Appendix C's sampler hard-wired to DNF over binary features, with fixed equal
// weights, at most 64 nodes and b = 1. It reads no grammar and keeps no summaries.
//
// Usage: baseline TABLE STEPS [RULE]
// TABLE has a header, an optional first column `id`, 0/1 features and the label last. RULE is a
// start such as "0,3,5 2,7", where literal 2f + v says that feature f is v.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr int kMostNodes = 64;
/// A literal is three nodes (C, P and F), and a term adds one (D).
constexpr int kMostLiterals = kMostNodes / 3;

using Bits = std::vector<std::uint64_t>;

struct Table {
  std::vector<Bits> literals;
  Bits labels;
};

struct Rule {
  std::array<std::uint16_t, kMostLiterals> literals{};
  /// Whether each literal is the last of its term.
  std::array<bool, kMostLiterals> ends{};
  int count = 0;
  int nodes = 0;

  bool add(unsigned literal, bool end) {
    nodes += end ? 4 : 3;
    if (nodes > kMostNodes) return false;
    literals[count] = literal;
    ends[count++] = end;
    return true;
  }
};

/// SplitMix64.
struct Random {
  std::uint64_t state = 1;

  std::uint64_t bits() {
    std::uint64_t z = state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }
  unsigned below(std::uint64_t count) { return ((bits() >> 32U) * count) >> 32U; }
  bool coin() { return (bits() & 1U) != 0; }
  double uniform() { return static_cast<double>((bits() >> 11U) + 1) * 0x1p-53; }
};

Table read_table(const char* path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  const bool has_id = line.starts_with("id,");
  Table table;
  for (std::size_t row = 0; std::getline(file, line);) {
    if (line.ends_with(',')) continue;
    if (has_id) line.erase(0, line.find(',') + 1);
    table.literals.resize(line.size() - 1);
    table.labels.resize(row / 64 + 1);
    for (Bits& literal : table.literals) literal.resize(table.labels.size());
    const std::uint64_t bit = std::uint64_t{1} << (row % 64);
    for (std::size_t at = 0; at + 1 < line.size(); at += 2) {
      table.literals[at + (line[at] - '0')][row / 64] |= bit;
    }
    if (line.back() == '1') table.labels[row / 64] |= bit;
    ++row;
  }
  return table;
}

Rule read_rule(const std::string& text) {
  Rule rule;
  std::istringstream input(text);
  for (unsigned literal = 0; input >> literal;) rule.add(literal, input.get() != ',');
  return rule;
}

#if defined(__x86_64__)
__attribute__((target("popcnt")))
#endif
int count_errors(const Table& table, const Rule& rule) {
  int errors = 0;
  for (std::size_t word = 0; word < table.labels.size(); ++word) {
    std::uint64_t holds = 0;
    std::uint64_t term = ~std::uint64_t{0};
    for (int i = 0; i < rule.count; ++i) {
      term &= table.literals[rule.literals[i]][word];
      if (!rule.ends[i]) continue;
      holds |= term;
      term = ~std::uint64_t{0};
    }
    errors += std::popcount(holds ^ table.labels[word]);
  }
  return errors;
}

/// Regrows the subtree at a uniformly chosen node; false if the result is too large.
bool propose(const Rule& rule, unsigned literals, Random& random, Rule& draft) {
  // The node's literal, and its kind: 0 for F, 1 for P, 2 for C and 3 for D.
  int at = 0;
  int kind = static_cast<int>(random.below(rule.nodes));
  for (int own = 4; kind >= own; own = rule.ends[at++] ? 4 : 3) kind -= own;

  for (int i = 0; i < at; ++i) draft.add(rule.literals[i], rule.ends[i]);
  if (kind < 2) {
    const unsigned flipped = rule.literals[at] ^ (random.coin() ? 1U : 0U);
    draft.add(kind == 0 ? flipped : random.below(literals), rule.ends[at]);
  } else {
    do {
      for (bool end = false; !end;) {
        end = random.coin();
        if (!draft.add(random.below(literals), end)) return false;
      }
    } while (kind == 3 && random.coin());
    if (kind == 3) return true;
    while (!rule.ends[at]) ++at;
  }
  while (++at < rule.count) {
    if (!draft.add(rule.literals[at], rule.ends[at])) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const Table table = argc < 3 ? Table{} : read_table(argv[1]);
  if (table.labels.empty()) {
    std::fputs("usage: baseline TABLE STEPS [RULE]\n", stderr);
    return 2;
  }
  const long steps = std::atol(argv[2]);
  Rule rule = read_rule(argc > 3 ? argv[3] : "0");
  int errors = count_errors(table, rule);
  Random random;
  double total_errors = 0;
  const auto start = std::chrono::steady_clock::now();
  for (long step = 0; step < steps; ++step) {
    Rule draft;
    if (propose(rule, table.literals.size(), random, draft)) {
      const int draft_errors = count_errors(table, draft);
      if (std::log(random.uniform() * draft.nodes / rule.nodes) <= errors - draft_errors) {
        rule = draft;
        errors = draft_errors;
      }
    }
    total_errors += errors;
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("{\"steps\": %ld, \"mean_errors\": %g, \"timing\": {\"seconds\": %g}}\n", steps,
              total_errors / static_cast<double>(steps), time.count());
}
