// A new command, made as docs/extending.md says, gets JSON, saved runs and a report for nothing.
#include <sstream>

#include <doctest/doctest.h>

#include "frontends/cli/arguments.hpp"
#include "frontends/report/blank_page.hpp"
#include "jobs/saved/run_file.hpp"
#include "scratch.hpp"

namespace gramarye {
namespace {

class SquaresCommand final : public Command {
 public:
  void declare(Usage& /*usage*/) override {}
  Answer run(Host& host) override {
    host.warn({{"these are few"}});
    return answer_with(ResultDocument({{"format", kFormat},
                                       {"command", "squares"},
                                       {"squares", Json::array({{{"side", 3}, {"area", 9}}})},
                                       {"warnings", Json::array()}}),
                       "9\n");
  }
};

TEST_CASE("a new command's result can be saved and drawn") {
  const test::Scratch scratch;
  Invocation call({.name = "squares", .make = make_command<SquaresCommand>, .job = true});
  const auto give = [&](const std::string& name, const std::string& file) {
    std::ranges::find(call.usage, name, &Usage::value_type::name)->take(scratch.path(file));
  };
  const bool draws = !blank_report_page().empty();
  give("--out", "run.json");
  if (draws) give("--report", "page.html");
  std::ostringstream out;
  Host host{.out = &out};
  execute(call, host);

  CHECK(out.str() == "9\n");
  const ResultDocument saved = result_document({"run", scratch.read("run.json")});
  CHECK(saved.get("squares")[0]["area"] == 9);
  CHECK(saved.get("warnings")[0] == "these are few");
  if (draws) CHECK(scratch.read("page.html").find(R"([{"side":3,"area":9}])") != std::string::npos);
}

}  // namespace
}  // namespace gramarye
