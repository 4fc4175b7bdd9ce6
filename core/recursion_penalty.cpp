#include "core/recursion_penalty.hpp"

#include "core/engines/engines.hpp"
#include "core/prior_sampler.hpp"

namespace gramarye::core {
namespace {

class PenalisedEvaluator final : public Evaluator {
 public:
  PenalisedEvaluator(std::unique_ptr<Evaluator> inner, const Prior& prior)
      : inner_(std::move(inner)), prior_(prior) {}

  double score(std::span<Node> tree, Stale stale, double floor) override {
    const double penalty = prior_.penalty(tree);
    const double score = inner_->score(tree, stale, floor + penalty) - penalty;
    work += std::exchange(inner_->work, 0);
    return score;
  }
  std::uint64_t fingerprint(std::span<Node> tree, Stale stale) override {
    const std::uint64_t hash = inner_->fingerprint(tree, stale);
    work += std::exchange(inner_->work, 0);
    return mix_hash(hash, prior_.penalty(tree) > 0 ? 1 : 0);
  }
  void add_statistics(TreeView tree, double weight, std::span<double> sums) override {
    inner_->add_statistics(tree, weight, sums);
    work += std::exchange(inner_->work, 0);
  }
  [[nodiscard]] double ceiling() const override { return inner_->ceiling(); }
  bool could_have_drawn_labels(TreeView tree) override {
    return inner_->could_have_drawn_labels(tree);
  }
  [[nodiscard]] std::uint32_t rough_levels() const override { return inner_->rough_levels(); }
  void set_level(std::uint32_t level) override { inner_->set_level(level); }

 private:
  std::unique_ptr<Evaluator> inner_;
  const Prior& prior_;
};

class PenalisedModel final : public Model {
 public:
  PenalisedModel(const Model& inner, const Prior& prior) : inner_(inner), prior_(prior) {}

  [[nodiscard]] std::size_t trials() const override { return inner_.trials(); }
  [[nodiscard]] std::size_t statistics() const override { return inner_.statistics(); }
  [[nodiscard]] bool predicts_from_trees() const override { return inner_.predicts_from_trees(); }
  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t seen) const override {
    return penalised(inner_.evaluator(seen));
  }
  [[nodiscard]] std::unique_ptr<Evaluator> scoring_evaluator() const override {
    return penalised(inner_.scoring_evaluator());
  }
  [[nodiscard]] std::unique_ptr<Evaluator> search_evaluator() const override {
    return penalised(inner_.search_evaluator());
  }

 private:
  [[nodiscard]] std::unique_ptr<Evaluator> penalised(std::unique_ptr<Evaluator> evaluator) const {
    return evaluator ? std::make_unique<PenalisedEvaluator>(std::move(evaluator), prior_) : nullptr;
  }

  const Model& inner_;
  const Prior& prior_;
};

/// No data, under which a penalised model's evidence is the mean of the penalty's factor.
class NoData final : public Model {
 public:
  [[nodiscard]] std::size_t trials() const override { return 0; }
  [[nodiscard]] std::size_t statistics() const override { return 0; }
  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t /*trials*/) const override {
    return std::make_unique<Indifferent>();
  }

 private:
  class Indifferent final : public Evaluator {
    double score(std::span<Node> /*tree*/, Stale /*stale*/, double /*floor*/) override { return 0; }
    std::uint64_t fingerprint(std::span<Node> /*tree*/, Stale /*stale*/) override { return 0; }
    void add_statistics(TreeView /*tree*/, double /*weight*/, std::span<double> /*sums*/) override {
    }
  };
};

/// The log of that mean from draws. None if too few of them have no self-call.
std::optional<Estimate> log_mean_by_drawing(const Problem& problem) {
  constexpr double kMostWork = 3e8;
  constexpr double kFewestPlain = 20;
  PriorSampler sampler(problem.prior);
  Random random(problem.settings.seed, Stream::recursion_penalty);
  const double factor = std::exp(-problem.prior.recursion_penalty());
  const double wanted = 4 / std::pow(kEvidenceTolerance * problem.settings.tolerance, 2);
  double draws = 0;
  double plain = 0;
  while (plain < std::max(wanted, kFewestPlain) && static_cast<double>(sampler.work) < kMostWork) {
    ++draws;
    plain += problem.prior.penalty(sampler.draw(random)) == 0 ? 1 : 0;
  }
  if (plain < kFewestPlain && draws * factor < kFewestPlain) return std::nullopt;
  const double share = plain / draws;
  const double mean = share + (1 - share) * factor;
  return Estimate{std::log(mean), (1 - factor) * std::sqrt(share * (1 - share) / draws) / mean};
}

std::optional<Estimate> log_mean_factor(const Problem& problem) {
  const NoData no_data;
  const PenalisedModel model(no_data, problem.prior);
  const RunSettings settings;
  // With only two meanings this is quick, and it must not depend on the time that is left.
  const Monitor unwatched;
  Workers workers(settings, unwatched);
  const std::optional<Posterior> exact =
      run_exact({problem.prior, model, settings, workers}, kCheapExactWork);
  return exact ? exact->log_evidence : log_mean_by_drawing(problem);
}

}  // namespace

std::unique_ptr<Model> with_penalty(const Model& model, const Prior& prior) {
  return std::make_unique<PenalisedModel>(model, prior);
}

void restore_penalty(const Problem& problem, Posterior& posterior) {
  const auto restore = [&](std::vector<WeightedTree>& trees) {
    for (WeightedTree& tree : trees) {
      const double penalty = problem.prior.penalty(tree.derivation);
      tree.log_prior -= penalty;
      tree.log_likelihood += penalty;
    }
  };
  restore(posterior.best);
  restore(posterior.sample);
  std::ranges::for_each(posterior.draws, restore);
  std::optional<Estimate>& evidence = posterior.log_evidence;
  if (!evidence) return;
  if (const std::optional<Estimate> mean = log_mean_factor(problem)) {
    evidence = {evidence->value - mean->value, std::hypot(evidence->mcse, mean->mcse)};
  } else {
    evidence.reset();
  }
}

}  // namespace gramarye::core
