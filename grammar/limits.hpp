// Every limit on a grammar, in one place. Each is far above real use, and there so that a mistake
// ends in a message instead of a stack overflow, exhausted memory or a hang. The list is in
// docs/reference/language.md.
#pragma once

#include <cstddef>
#include <string_view>

#include <fmt/format.h>

#include "grammar/error.hpp"

namespace gramarye::gram::limits {

/// Of a file and its includes together, or of a formula.
inline constexpr std::size_t kTextBytes = 2'000'000;
inline constexpr std::size_t kNameBytes = 200;
inline constexpr std::size_t kIncludes = 1'000;
inline constexpr std::size_t kIncludeDepth = 32;
/// The height of an expression as written, and how many names one statement may declare.
inline constexpr std::size_t kNesting = 256;
inline constexpr std::size_t kInlinedNesting = 512;
inline constexpr std::size_t kListDepth = 8;
inline constexpr std::size_t kListItems = 1'000'000;
inline constexpr std::size_t kNonterminals = 50'000;
inline constexpr std::size_t kProductions = 200'000;
/// Expression nodes, which take about 250 bytes each.
inline constexpr std::size_t kTermsInProduction = 200'000;
inline constexpr std::size_t kTerms = 2'500'000;
inline constexpr std::size_t kExpansionSteps = 20'000'000;
inline constexpr std::size_t kMatchingSteps = 10'000'000;
inline constexpr std::size_t kWarnings = 50;

/// Throws InputError if `amount` is over `limit`. The `{}` in `what` stands for the limit.
inline void check(std::size_t amount, std::size_t limit, const Place& place, std::string_view what,
                  std::string_view hint = {}) {
  if (amount > limit) throw InputError(place, fmt::format(fmt::runtime(what), limit), hint);
}

inline constexpr std::string_view kFewerLoops =
    "use shorter lists, or a nonterminal for each choice instead of nested loops";

}  // namespace gramarye::gram::limits
