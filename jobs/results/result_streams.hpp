// Where a result goes when it is written while it is made, and so is never all in memory.
#pragma once

#include <ostream>

namespace gramarye {

/// Those that were not asked for are null.
struct ResultStreams {
  std::ostream* text = nullptr;
  std::ostream* json = nullptr;
  /// The result's long table, as CSV.
  std::ostream* table = nullptr;

  /// False once none takes any more, as when the reader of a pipe has gone.
  [[nodiscard]] bool wanted() const {
    const auto good = [](const std::ostream* out) { return out != nullptr && out->good(); };
    return good(text) || good(json) || good(table);
  }
};

}  // namespace gramarye
