// A list in a JSON result whose length is not known until it ends.
#pragma once

#include "jobs/results/json/json_parts.hpp"

namespace gramarye {

/// It goes between two keys of an ObjectWriter on the same stream.
class ListWriter {
 public:
  ListWriter(std::ostream& out, std::string_view key) : out_(out) {
    out_ << ",\n  \"" << key << "\": [";
  }

  void put(const Json& item) {
    out_ << (std::exchange(started_, true) ? ",\n    " : "\n    ")
         << item.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  void finish() { out_ << (started_ ? "\n  ]" : "]"); }

 private:
  std::ostream& out_;
  bool started_ = false;
};

}  // namespace gramarye
