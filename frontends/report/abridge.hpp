// A page must stay small enough to send and quick to open, however large the result. One rule does
// that for every job: no list may take more than a fixed amount of room.
#pragma once

#include <string>

#include "jobs/results/document.hpp"

namespace gramarye {

/// The document with long lists sampled and long texts cut. Its new key "abridged" gives
/// {kept, total} under the name of each list that lost items.
std::string abridge_result(const ResultDocument& document);

}  // namespace gramarye
