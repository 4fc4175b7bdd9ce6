#include "data/reading/records.hpp"

#include <new>

#include <csv.h>

#include "data/cells.hpp"

namespace gramarye {

std::string_view trim(std::string_view text) {
  const auto plain = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (text.empty() || (plain(text.front()) && plain(text.back()))) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view padding : {" ", "\t", "\n", "\r", "\u00A0", "\uFEFF"}) {
      if (text.starts_with(padding)) text.remove_prefix(padding.size());
      if (text.ends_with(padding)) text.remove_suffix(padding.size());
    }
  }
  return text;
}

namespace {

/// An apostrophe before a sign tells a spreadsheet that the cell is text, unless it is a quote
/// mark.
std::string_view strip_text_apostrophe(std::string_view cell) {
  const bool guarded = cell.size() > 1 && cell[0] == '\'' && cell.back() != '\'' &&
                       starts_with_formula_sign(cell.substr(1));
  return guarded ? cell.substr(1) : cell;
}

}  // namespace

RecordParser::RecordParser(char separator, bool strict) : parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), CSV_REPALL_NL | CSV_EMPTY_IS_NULL | (strict ? CSV_STRICT : 0));
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  // Its buffer grows by this much at a time, and an unclosed quote can swallow a whole file.
  csv_set_blk_size(parser_.get(), std::size_t{1} << 16U);
}

RecordParser::~RecordParser() { csv_free(parser_.get()); }

void RecordParser::on_cell(void* text, std::size_t length, void* self) noexcept {
  auto& parser = *static_cast<RecordParser*>(self);
  try {
    parser.spans_.push_back({text == nullptr ? std::string::npos : parser.text_.size(), length});
    if (text != nullptr) parser.text_.append(static_cast<const char*>(text), length);
  } catch (const std::exception&) {
    parser.out_of_memory_ = true;
  }
}

void RecordParser::on_record(int /*ending*/, void* self) noexcept {
  static_cast<RecordParser*>(self)->complete_ = true;
}

std::optional<std::size_t> RecordParser::feed(std::string_view line) {
  if (complete_) {
    text_.clear();
    spans_.clear();
  }
  complete_ = false;
  const std::size_t parsed =
      csv_parse(parser_.get(), line.data(), line.size(), on_cell, on_record, this);
  if (csv_error(parser_.get()) == CSV_EPARSE) return parsed;
  csv_parse(parser_.get(), "\n", 1, on_cell, on_record, this);
  if (out_of_memory_ || csv_error(parser_.get()) != CSV_SUCCESS) throw std::bad_alloc();
  if (!complete_) return std::nullopt;
  cells_.clear();
  for (const auto [start, length] : spans_) {
    cells_.push_back(start == std::string::npos
                         ? std::string_view()
                         : strip_text_apostrophe(trim({text_.data() + start, length})));
  }
  return std::nullopt;
}

}  // namespace gramarye
