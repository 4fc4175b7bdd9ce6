// `sample`: formulas from the prior, each written as soon as it is drawn.
#include <fmt/format.h>

#include "frontends/cli/inputs.hpp"
#include "jobs/results/sample_output.hpp"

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
    return {.stream = [this, problem, &host](
                          const ResultStreams& to,
                          const Monitor& monitor) { sample(*problem, to, monitor, host); },
            .streamed_table = "draws"};
  }

 private:
  void sample(const Problem& problem, const ResultStreams& to, const Monitor& monitor,
              Host& host) const {
    FormulaSampler sampler(problem, seed_);
    std::uint32_t drawn = 0;
    write_sample(to, problem, seed_, [&]() -> std::optional<SampledFormula> {
      if (monitor.progress) monitor.progress(static_cast<double>(drawn) / count_);
      if (drawn == count_) return std::nullopt;
      if (drawn > 0 && monitor.stopping()) {
        host.warn({{fmt::format("interrupted after {} of {} draws", drawn, count_)}});
        return std::nullopt;
      }
      ++drawn;
      return sampler.draw();
    });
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
