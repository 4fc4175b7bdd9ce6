// A result as one page that needs no network. The page is made from the job's document alone
// and draws itself in the browser, so this layer knows nothing of the jobs.
#pragma once

#include <string>

#include "jobs/results/document.hpp"

namespace gramarye {

/// Throws InputError if this build has no charting library. Call it before a long run.
void check_reports_available();

/// Long lists are sampled, and the page says so.
std::string html_report(const ResultDocument& document);

}  // namespace gramarye
