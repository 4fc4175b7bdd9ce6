// Regular expressions as values. A pattern's bytes are its operators in postfix order, so building
// one is concatenation. Matching follows every live position at once, in time proportional to
// pattern times text, and nothing recurses: random grammars make deep and pathological patterns.
#include <algorithm>

#include <gramarye/plugin.hpp>

namespace {

template <class Bytes>
struct PatternOf {
  static constexpr const char* type_name = "pattern";
  Bytes bytes;
};
using Pattern = PatternOf<std::string>;
using PatternView = PatternOf<std::string_view>;

/// The operators. kCharacter is followed by one UTF-8 character.
constexpr char kCharacter = 'c';
constexpr char kAny = '.';
constexpr char kEmpty = 'e';
constexpr char kSequence = 's';
constexpr char kEither = '|';
constexpr char kRepeat = '*';

std::string_view take_character(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

Pattern combine(std::string_view a, std::string_view b, char op) {
  return {std::string(a).append(b) + op};
}

/// The characters of `text`, which is not empty, joined by one operator.
Pattern join_characters(std::string_view text, char op) {
  Pattern pattern;
  while (!text.empty()) {
    const bool first = pattern.bytes.empty();
    (pattern.bytes += kCharacter) += take_character(text);
    if (!first) pattern.bytes += op;
  }
  return pattern;
}

/// Thompson's automaton for the latest pattern, which is usually the same for a whole batch.
class Matcher {
 public:
  bool matches(std::string_view pattern, std::string_view text) {
    if (pattern != pattern_) build(pattern);
    pending_ = {whole_.entry};
    for (follow_free_moves(); !text.empty() && !live_.empty(); follow_free_moves()) {
      const std::string_view character = take_character(text);
      for (const std::size_t at : live_) {
        const State& state = states_[at];
        if (state.character.empty() || state.character == character) pending_.push_back(state.next);
      }
    }
    return text.empty() && states_[whole_.exit].reached == round_;
  }

 private:
  static constexpr std::size_t kNowhere = std::numeric_limits<std::size_t>::max();
  /// Either reads a character (any, if none is named) and goes to `next`, or goes to both freely.
  struct State {
    std::size_t next = kNowhere;
    std::size_t other = kNowhere;
    bool reads = false;
    std::string_view character;
    std::uint64_t reached = 0;
  };
  /// Part of an automaton, whose exit state is not connected yet.
  struct Fragment {
    std::size_t entry;
    std::size_t exit;
  };

  std::size_t add(const State& state) {
    states_.push_back(state);
    return states_.size() - 1;
  }
  Fragment pop() {
    const Fragment top = fragments_.back();
    fragments_.pop_back();
    return top;
  }

  void build(std::string_view pattern) {
    std::string_view rest = pattern_ = pattern;
    states_.clear();
    while (!rest.empty()) {
      const char code = rest.front();
      rest.remove_prefix(1);
      const std::size_t exit = add({});
      std::size_t entry = exit;
      if (code == kCharacter || code == kAny) {
        entry = add({exit, kNowhere, true, code == kAny ? "" : take_character(rest)});
      } else if (code == kRepeat) {
        const Fragment body = pop();
        entry = add({body.entry, exit});
        states_[body.exit].next = entry;
      } else if (code != kEmpty) {
        const Fragment second = pop();
        const Fragment first = pop();
        entry = code == kSequence ? first.entry : add({first.entry, second.entry});
        states_[first.exit].next = code == kSequence ? second.entry : exit;
        states_[second.exit].next = exit;
      }
      fragments_.push_back({entry, exit});
    }
    whole_ = pop();
  }

  /// Finds the reading states that the pending ones lead to.
  void follow_free_moves() {
    ++round_;
    live_.clear();
    while (!pending_.empty()) {
      const std::size_t at = pending_.back();
      pending_.pop_back();
      if (at == kNowhere || std::exchange(states_[at].reached, round_) == round_) continue;
      if (states_[at].reads) {
        live_.push_back(at);
      } else {
        pending_.push_back(states_[at].next);
        pending_.push_back(states_[at].other);
      }
    }
  }

  std::string pattern_;
  std::vector<State> states_;
  std::vector<Fragment> fragments_;
  Fragment whole_{};
  std::vector<std::size_t> pending_;
  std::vector<std::size_t> live_;
  std::uint64_t round_ = 0;
};

}  // namespace

GRAMARYE_PLUGIN(patterns, host) {
  static constexpr char kNothing[] = {kEmpty, '\0'};
  host.primitive("literal", [](std::string_view text) {
    return text.empty() ? Pattern{kNothing} : join_characters(text, kSequence);
  });
  host.primitive("one_of", [](std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(join_characters(text, kEither));
  });
  host.primitive("any", [] { return combine("", "", kAny); });
  host.primitive("sequence",
                 [](PatternView a, PatternView b) { return combine(a.bytes, b.bytes, kSequence); });
  host.primitive("either",
                 [](PatternView a, PatternView b) { return combine(a.bytes, b.bytes, kEither); });
  host.primitive("repeat", [](PatternView a) { return combine(a.bytes, "", kRepeat); });
  host.primitive("optional", [](PatternView a) { return combine(a.bytes, kNothing, kEither); });
  host.primitive("matches", [](std::string_view text, PatternView pattern) {
    thread_local Matcher matcher;
    return matcher.matches(pattern.bytes, text);
  });
}
