// Values as bytes, for pieces of work and checkpoints. The bytes are read back only by the same
// version of the program, so they carry no names. A struct takes part by having
// `template <class Archive> void serialize(Archive& archive) { archive(a, b); }`.
// cereal is slow to compile: include this in source files, not in headers.
#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include "core/posterior.hpp"

namespace gramarye {

template <class... Values>
std::string to_bytes(const Values&... values) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(values...);
  return std::move(stream).str();
}

/// Overwrites the values with those that `to_bytes` was given.
template <class... Values>
void load_bytes(std::string_view bytes, Values&... values) {
  std::istringstream stream{std::string(bytes)};
  cereal::BinaryInputArchive archive(stream);
  archive(values...);
}

template <class Value>
Value from_bytes(std::string_view bytes) {
  Value value{};
  load_bytes(bytes, value);
  return value;
}

// Binding every member by name makes a new member a compile error here, not a silent loss.

template <class Archive>
void serialize(Archive& archive, Estimate& estimate) {
  auto& [value, mcse] = estimate;
  archive(value, mcse);
}

template <class Archive>
void serialize(Archive& archive, WeightedTree& tree) {
  auto& [derivation, probability, log_prior, log_likelihood] = tree;
  archive(derivation, probability, log_prior, log_likelihood);
}

template <class Archive>
void serialize(Archive& archive, UndervisitedRule& info) {
  auto& [derivation, exact_share, visited_share] = info;
  archive(derivation, exact_share, visited_share);
}

template <class Archive>
void serialize(Archive& archive, Diagnostics& diagnostics) {
  auto& [mcse, rhat, ess, agree, acceptance, temperatures, trips, reliable, near_limit, coverage,
         unchecked, undervisited] = diagnostics;
  archive(mcse, rhat, ess, agree, acceptance, temperatures, trips, reliable, near_limit, coverage,
          unchecked, undervisited);
}

template <class Archive>
void serialize(Archive& archive, Posterior& posterior) {
  auto& [engine, stop, converged, possible, steps, chains, statistics, evidence, best, normaliser,
         sample, draws, diagnostics] = posterior;
  archive(engine, stop, converged, possible, steps, chains, statistics, evidence, best, normaliser,
          sample, draws, diagnostics);
}

}  // namespace gramarye
