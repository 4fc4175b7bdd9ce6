#include "frontends/report/html.hpp"

#include "frontends/report/abridge.hpp"
#include "frontends/report/blank_page.hpp"
#include "grammar/error.hpp"

namespace gramarye {

void check_reports_available() {
  if (!blank_report_page().empty()) return;
  throw InputError("this build cannot write reports, since it found no charting library",
                   "install libjs-vega, or give CMake -DGRAMARYE_VEGA=FILE with the vega.min.js of "
                   "npm's vega@5, and build again");
}

std::string html_report(const ResultDocument& document) {
  check_reports_available();
  constexpr std::string_view kSlot = "{{result}}";
  const std::string_view blank = blank_report_page();
  const std::size_t slot = blank.rfind(kSlot);
  std::string page(blank.substr(0, slot));
  // Only a `<` can end a script element, and in JSON it can stand only in a string.
  for (const char byte : abridge_result(document)) {
    if (byte == '<') {
      page += "\\u003c";
    } else {
      page += byte;
    }
  }
  page += blank.substr(slot + kSlot.size());
  return page;
}

}  // namespace gramarye
