// What ties rows together: scenes, trials and relations.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/data.hpp"

namespace gramarye {

/// Numbers the scenes in order of appearance. Rows share one if they agree in all of `columns`.
std::vector<std::uint32_t> number_scenes(const Table& table, std::span<const std::size_t> columns);

/// Some rows grouped into trials by `columns`, or one to a trial if there are none. If `by_number`,
/// a single column of numbers sets the order; otherwise appearance does.
std::vector<Observation> order_examples(const Table& table, std::span<const std::uint32_t> rows,
                                        std::span<const std::size_t> columns, bool by_number);

/// Warns if the trials that `columns` name count up and then start again, as they do with each
/// block or participant, so that rows far apart share a trial.
void warn_of_restarts(const Table& table, std::span<const std::size_t> columns,
                      std::vector<Observation> examples, std::vector<std::string>& warnings);

/// Gives each table the pairs of which it holds both ends. An id that neither holds is an error,
/// unless `rows_left_out`.
void attach_relations(const Table& relations, Data& data, bool rows_left_out);

}  // namespace gramarye
