// Turns a weight for each object into as few masked popcounts as possible.
#include <algorithm>
#include <array>

#include "core/exec/work_costs.hpp"
#include "semantics/columnar/kernels.hpp"

namespace gramarye {
namespace {

/// Runs are cut at this length, so that a count can stop between them.
constexpr std::uint32_t kLongestRun = 128;
/// With more distinct weights in a word, it is cheaper to count each binary digit of them.
constexpr std::size_t kMostWeights = 6;

}  // namespace

Tally::Tally(std::span<const std::int64_t> weights, std::int64_t offset)
    : least_(offset), most_(offset) {
  for (const std::int64_t weight : weights) (weight < 0 ? least_ : most_) += weight;
  for (std::uint32_t word = 0; word < words_for(weights.size()); ++word) {
    const std::size_t first = word * kWordBits;
    add_word(word, weights.subspan(first, std::min(kWordBits, weights.size() - first)));
  }
  work_ = cost::kTally;
  for (const Piece& piece : pieces_) work_ += cost::kTallyPiece(piece.words);
}

void Tally::add_word(std::uint32_t word, std::span<const std::int64_t> weights) {
  std::array<std::int64_t, kMostWeights> distinct{};
  std::array<Word, kMostWeights> masks{};
  std::size_t found = 0;
  std::size_t at = 0;
  for (; at < weights.size(); ++at) {
    std::size_t which = 0;
    while (which < found && distinct[which] != weights[at]) ++which;
    if (which == kMostWeights) break;
    found = std::max(found, which + 1);
    distinct[which] = weights[at];
    masks[which] |= Word{1} << at;
  }
  if (at == weights.size()) {
    for (std::size_t i = 0; i < found; ++i) add_piece(word, masks[i], distinct[i]);
    return;
  }
  for (const std::int64_t sign : {1, -1}) {
    std::array<Word, kWordBits> digits{};
    for (at = 0; at < weights.size(); ++at) {
      const auto size = static_cast<Word>(std::max<std::int64_t>(sign * weights[at], 0));
      for_each_bit(size, 0, [&](std::size_t digit) { digits[digit] |= Word{1} << at; });
    }
    for (std::size_t digit = 0; digit + 1 < kWordBits; ++digit) {
      add_piece(word, digits[digit], sign * (std::int64_t{1} << digit));
    }
  }
}

void Tally::add_piece(std::uint32_t word, Word mask, std::int64_t weight) {
  if (weight == 0 || mask == 0) return;
  const Piece piece{word, 1, mask, weight < 0 ? ~Word{0} : 0, std::abs(weight)};
  if (!pieces_.empty()) {
    Piece& last = pieces_.back();
    if ((last.mask & mask) == ~Word{0} && last.first + last.words == word &&
        last.flip == piece.flip && last.weight == piece.weight && last.words < kLongestRun) {
      ++last.words;
      return;
    }
  }
  pieces_.push_back(piece);
}

std::int64_t Tally::sum(const Blend& plane, std::int64_t limit) const {
  return sum_pieces(pieces_, plane, least_, limit);
}

}  // namespace gramarye
