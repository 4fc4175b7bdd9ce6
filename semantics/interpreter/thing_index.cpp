#include "semantics/interpreter/thing_index.hpp"

#include "grammar/vectors.hpp"

namespace gramarye::interpreter {

ThingIndex::ThingIndex(const Things& things, Strings& strings)
    : things_(&things), texts_(things.texts.size()) {
  for (const std::string& text : things.texts) strings.intern(text);
  mappings_[kIdentity].resize(texts_);
  for (std::uint32_t thing = 0; thing < things.count; ++thing) {
    link(mappings_[kIdentity], thing, thing);
  }
}

void ThingIndex::link(Mapping& mapping, std::uint32_t from, std::uint32_t to) {
  std::vector<Bits>& own = mapping[from];
  if (own.empty() || own.back().word != to / kWordBits) own.push_back({to / kWordBits});
  set_bit(&own.back().bits, to % kWordBits);
}

std::uint32_t ThingIndex::mapping(const std::vector<std::string>& columns, bool backwards) {
  if (things_ == nullptr) return kIdentity;
  const auto [entry, fresh] = positions_.try_emplace({columns, backwards}, mappings_.size());
  if (!fresh) return entry->second;
  Mapping& made = mappings_.emplace_back(texts_);
  for (const Relation& column : things_->columns) {
    if (!contains(columns, column.name)) continue;
    for (const auto& [thing, cell] : column.pairs) {
      link(made, backwards ? cell : thing, backwards ? thing : cell);
    }
  }
  return entry->second;
}

double ThingIndex::image(std::uint32_t mapping, double list, ListStore& lists,
                         std::vector<Word>& marks) const {
  if (std::isnan(list)) return kUndefined;
  marks.resize(words_for(texts_));
  const std::vector<Bits>* const links = mappings_[mapping].data();
  const auto texts = static_cast<double>(texts_);
  for (const double item : lists.items(list)) {
    if (item >= texts) continue;
    for (const auto& [word, bits] : links[static_cast<std::uint32_t>(item)]) marks[word] |= bits;
  }
  lists.steps += ListStore::size(list) + marks.size();
  const double made = lists.make(total_of(marks, [](Word bits) { return std::popcount(bits); }));
  double* out = lists.items(made).data();
  for (std::size_t word = 0; word < marks.size(); ++word) {
    for_each_bit(std::exchange(marks[word], 0), word * kWordBits,
                 [&](std::size_t at) { *out++ = static_cast<std::uint32_t>(at); });
  }
  return made;
}

}  // namespace gramarye::interpreter
