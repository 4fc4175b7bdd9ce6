// Whether a line of output that a page shows is one that the program printed. A change to a
// sampler moves the last digits as another seed would, and should not mean rewriting the manual.
#pragma once

#include <string>

namespace gramarye::test {

/// True if some line of `printed` starts with `shown`, up to the end of one of its columns.
/// Words and whole numbers must be equal, and numbers with a decimal point close. Spacing and bars
/// do not count, and `…` stands for any words.
bool prints(const std::string& printed, const std::string& shown);

}  // namespace gramarye::test
