#include "core/prior_sampler.hpp"

#include <fmt/format.h>

#include "core/exec/work_costs.hpp"
#include "grammar/option.hpp"

namespace gramarye::core {

bool PriorSampler::attempt(Random& random) {
  const Node root{prior_.symbol(kStart).first, 1, 0};
  ++attempts;
  proposal_.open({&root, 1}, 0, prior_.max_nodes());
  ProductionId last = 0;
  const bool fits = proposal_.grow(kStart, [&](NonterminalId id) {
    last = urn_.draw(id, random);
    urn_.add(last);
    return last;
  });
  urn_.remove(proposal_.nodes());
  work += cost::kDrawFromPrior(proposal_.size());
  if (fits) {
    proposal_.close();
  } else {
    urn_.remove(last);  // the one that did not fit
  }
  return fits;
}

TreeView PriorSampler::draw(Random& random) {
  constexpr std::uint64_t kMostWorkForDraw = 1'000'000'000;
  for (const std::uint64_t end = work + kMostWorkForDraw; work < end;) {
    if (attempt(random)) return proposal_.nodes();
  }
  throw InputError(fmt::format("almost none of the prior lies within the size limit of {} nodes",
                               prior_.max_nodes()),
                   fmt::format("raise {}, or give more weight to the productions that end a rule",
                               option::kMaxNodes));
}

}  // namespace gramarye::core
