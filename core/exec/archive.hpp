// Values as bytes, for pieces of work and checkpoints. The bytes are read back only by the same
// version of the program, so they carry no names. A plain struct is stored member by member; a
// class needs `template <class Archive> void serialize(Archive& archive) { archive(a, b); }`.
// cereal is slow to compile: include this in source files, not in headers.
#pragma once

#include <ranges>
#include <sstream>
#include <string>
#include <string_view>

#include <boost/pfr/core.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

namespace cereal {

template <class Archive, class Struct>
  requires(std::is_aggregate_v<Struct> && !std::ranges::range<Struct> &&
           !requires(Struct value, Archive archive) { value.serialize(archive); })
void serialize(Archive& archive, Struct& value) {
  boost::pfr::for_each_field(value, [&](auto& member) { archive(member); });
}

}  // namespace cereal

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

}  // namespace gramarye
