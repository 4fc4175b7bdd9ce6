#include "jobs/learners/learner.hpp"

#include "core/exec/pieces.hpp"

namespace gramarye {

bool Learner::prepare(std::span<const Task> tasks, Scheduler scheduler) {
  int round = 0;
  while (round < kRefreshRounds && refresh(tasks, scheduler.take(0.5, 0.5))) ++round;
  return round > 0;
}

Beliefs believe_by_episode(
    const Answers& answers, const Scheduler& scheduler,
    const std::function<std::vector<double>(std::span<const ResponseBlock>)>& chances_of) {
  const std::vector<std::span<const ResponseBlock>> episodes = answers.episodes();
  Beliefs beliefs;
  for (const std::vector<double>& chances : run_small_pieces(
           scheduler, episodes.size(), [&](std::size_t i) { return chances_of(episodes[i]); })) {
    append(beliefs.chances, chances);
  }
  return beliefs;
}

}  // namespace gramarye
