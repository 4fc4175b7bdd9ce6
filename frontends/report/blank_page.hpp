// Defined in a source file that Page.cmake writes.
#pragma once

#include <string_view>

namespace gramarye {

/// page/page.html with its scripts and styles filled in; empty if the build found no Vega.
std::string_view blank_report_page();

}  // namespace gramarye
