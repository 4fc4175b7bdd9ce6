// The command line, parsed into the plain requests of study/. CLI11 stays behind this header.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/read_table.hpp"
#include "study/infer.hpp"
#include "study/inspect.hpp"

namespace gramarye {

enum class Command { infer, curve, score, sample, check, presets };

struct Arguments {
  Command command = Command::infer;
  /// For `presets`, the preset's name or nothing.
  std::string grammar;
  std::optional<std::string> data;
  std::optional<std::string> test;
  std::optional<std::string> relations;
  std::string formula;
  std::vector<std::string> plugins;
  Overrides overrides;
  ReadOptions reading;
  DataOptions columns;
  /// `curve` and `sample` take their settings from here too.
  InferRequest run;
  std::string rule_file;
  std::size_t count = SampleRequest().count;
  bool json = false;
};

/// Nothing if it asked for help or the version, which are then written to `out`. Throws InputError
/// for bad usage.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv, std::ostream& out);

}  // namespace gramarye
