// `sample`: formulas from the prior, each written as soon as it is drawn.
#include <fmt/format.h>

#include "core/prior_sampler.hpp"
#include "frontends/cli/inputs.hpp"
#include "grammar/formula.hpp"

namespace gramarye {
namespace {

class SampleCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage, false);
    Section section(usage, "Options");
    section.number("-n,--count", "N", count_, 1U, 1'000'000'000U,
                   fmt::format("How many (default {})", count_));
    declare_seed(section, seed_);
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return inputs_.files(); }

  Answer run(Host& host) override {
    const auto problem = std::make_shared<const Problem>(inputs_.prepare(host, LabelUse::ignored));
    if (problem->stand_in) host.note("with no DATA, the columns and their values are made up");
    // A prior that cannot be drawn from must leave no half a document.
    draw_from_prior(problem->grammar, problem->prior, 1, seed_);
    return {
        .own_document = [problem, seed = seed_](Detail) { return sample_document(*problem, seed); },
        .streamed = {{"draws",
                      {"formula", "nodes", "log_prior"},
                      std::bind_front(&SampleCommand::sample, this, problem, std::ref(host))}}};
  }

 private:
  void sample(const std::shared_ptr<const Problem>& problem, Host& host, const Monitor& monitor,
              const std::function<bool(StreamedTable::Row)>& take) const {
    const core::Prior prior(problem->grammar, problem->prior);
    core::PriorSampler sampler(prior);
    Random random(seed_, 0);
    for (std::uint32_t drawn = 0; drawn < count_; ++drawn) {
      if (monitor.progress) monitor.progress(static_cast<double>(drawn) / count_);
      if (drawn > 0 && monitor.stopping()) {
        return host.warn({{fmt::format("interrupted after {} of {} draws", drawn, count_)}});
      }
      const Derivation rule = derivation_of(sampler.draw(random));
      const std::array<FrameCell, 3> row = {print_formula(problem->grammar, rule), std::ssize(rule),
                                            log_prior(problem->grammar, problem->prior, rule)};
      if (!take(row)) return;
    }
  }

  Inputs inputs_;
  std::uint32_t count_ = 10;
  std::uint64_t seed_ = 1;
};

}  // namespace

void add_sample_command(Commands& commands) {
  commands.push_back({"sample",
                      "Draw formulas from the prior",
                      {"rr_dnf", kExampleWords + " -n 100 --max-nodes 30"},
                      make_command<SampleCommand>});
}

}  // namespace gramarye
