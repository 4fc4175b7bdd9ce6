// `report`: the page of a result that was saved earlier. Nothing is run again, so it needs neither
// the grammar, the data nor any plugin.
#include <filesystem>
#include <ostream>

#include <fmt/format.h>

#include "data/files/destination.hpp"
#include "frontends/cli/inputs.hpp"
#include "frontends/report/html.hpp"
#include "jobs/saved/run_file.hpp"

namespace gramarye {
namespace {

class ReportCommand : public Command {
 public:
  void declare(Usage& usage) override {
    Section section(usage, "Options");
    section.text("RUN", "", run_, "A file that --out or --json wrote").required = true;
    section.text("-o,--output", "FILE", output_, "The page to write (default: RUN, as .html)");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return {run_}; }
  [[nodiscard]] std::vector<std::string> outputs() const override { return {page_path()}; }

  Answer run(Host& host) override {
    check_reports_available();
    const std::string path = page_path();
    Answer answer =
        answer_with(ResultDocument({{"format", kFormat}, {"command", "report"}, {"file", path}}),
                    fmt::format("Writing {}\n", path));
    answer.files.emplace_back(path, html_report(result_document(find_run(host, run_))));
    return answer;
  }

 private:
  [[nodiscard]] std::string page_path() const {
    std::filesystem::path beside = run_ == "-" || is_stream(run_) ? "report" : run_;
    return output_.value_or(beside.replace_extension(".html").string());
  }

  std::string run_;
  std::optional<std::string> output_;
};

}  // namespace

void add_report_command(Commands& commands) {
  commands.push_back({"report",
                      "Draw a saved result as one HTML page that needs no network",
                      {"study.run", "study.run -o figures.html"},
                      make_command<ReportCommand>});
}

}  // namespace gramarye
