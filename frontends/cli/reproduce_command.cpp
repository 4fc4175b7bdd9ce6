#include <fmt/format.h>
#include <fmt/ranges.h>

#include "frontends/cli/inputs.hpp"
#include "frontends/cluster/launch.hpp"
#include "grammar/option.hpp"
#include "jobs/reproduce/reproduce.hpp"

namespace gramarye {
namespace {

class ReproduceCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    request_.threads = usable_cores();
    Section section(usage, "Options");
    section.text("NAME", "", request_.name,
                 fmt::format("One result (default: all): {}", fmt::join(exhibit_names(), ", ")));
    section.number(option::kBudget, "X", request_.budget, 0.01, 100.0,
                   "Do X times the usual work, for smaller or larger errors");
    declare_seed(section, request_.seed);
    section.number("--threads", "N", request_.threads, 1U, 1024U,
                   "Threads to use (default: all); the result is the same");
  }

  Answer run(Host& host) override { return answer_with(reproduce(request_, host.monitor)); }

 private:
  ReproduceRequest request_;
};

}  // namespace

void add_reproduce_command(Commands& commands) {
  commands.push_back({"reproduce",
                      "Set the results of Goodman et al. (2008) beside ours",
                      {"table3", "--report paper.html"},
                      make_command<ReproduceCommand>,
                      true});
}

}  // namespace gramarye
