// The results of Goodman, Tenenbaum, Feldman & Griffiths (2008), each three ways: as published, by
// the estimator that the paper's tables follow, and under the true posterior. A result is plain
// tables and figures, so that the terminal, JSON and the report need know nothing of any one.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/engine.hpp"

namespace gramarye {

struct ReproduceRequest {
  /// Without it, every result.
  std::optional<std::string> name;
  std::uint64_t seed = 1;
  std::uint32_t threads = 1;
  /// Multiplies the number of the estimator's runs, and the work on the true posterior.
  double budget = 1;
};

struct Exhibit {
  /// A missing number is NaN.
  using Cell = std::variant<std::string, double>;

  struct Sheet {
    std::string title;
    std::vector<std::string> columns;
    std::vector<std::vector<Cell>> rows;
  };
  struct Point {
    Cell x;
    /// Its error is NaN if it has none.
    Estimate y;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };
  struct Figure {
    std::string title;
    /// "bar" or "line".
    std::string kind;
    std::string x;
    std::string y;
    std::vector<Series> series;
  };

  std::string name;
  std::string title;
  std::vector<std::string> notes;
  /// For each posterior, the ordinary command for the paper's estimator and that for the truth.
  std::vector<std::string> commands;
  std::vector<Sheet> tables;
  std::vector<Figure> figures;
};

struct ReproduceResult {
  ReproduceRequest request;
  /// After an interrupt, those that were finished.
  std::vector<Exhibit> exhibits;
  std::vector<std::string> warnings;
  double seconds = 0;
};

/// In the paper's order. A few results go by two names.
std::vector<std::string> exhibit_names();

/// A result is the same whether it is asked for alone or with the rest.
ReproduceResult reproduce(const ReproduceRequest& request, const Monitor& monitor = {});

}  // namespace gramarye
