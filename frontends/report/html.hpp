// A result as one page that needs no network. The page is made from the job's JSON document alone
// and draws itself in the browser, so this layer knows nothing of the jobs.
#pragma once

#include <string>
#include <string_view>

namespace gramarye {

/// Throws InputError if this build has no charting library. Call it before a long run.
void check_reports_available();

/// `json` is a command's document, fresh or checked by the reader of saved runs. Only infer,
/// predict, curve, fit, compare and reproduce have reports; others are an InputError. Long lists
/// are sampled, and the page says so.
std::string html_report(std::string_view json);

}  // namespace gramarye
