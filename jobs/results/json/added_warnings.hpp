// A job writes the warnings that it knows of into its JSON. The rest, from reading its input or
// saving its output, are added here as the document goes by, so that no writer has to know of them.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace gramarye {

/// Passes on to `out` the JSON result that `write` gives. Its key "warnings" then lists what
/// `warnings` gives at that moment, and after those any others that it had.
void write_with_warnings(std::ostream& out, const std::function<void(std::ostream&)>& write,
                         const std::function<std::vector<std::string>()>& warnings);

}  // namespace gramarye
