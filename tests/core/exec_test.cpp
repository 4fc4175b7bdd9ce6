// Pieces, and engines that resume. A store in memory stands in for the checkpoint.
#include <cmath>
#include <map>
#include <mutex>
#include <thread>

#include <doctest/doctest.h>

#include "core/exec/execution_context.hpp"
#include "core/exec/pieces.hpp"
#include "core/exec/scheduler.hpp"
#include "toy.hpp"

namespace gramarye {
namespace {

using Strings = std::vector<std::string>;

struct MemoryStore final : CheckpointStore {
  const std::string* find(const std::string& key) override {
    return earlier.contains(key) ? &earlier[key] : nullptr;
  }
  void finish(const std::string& key, const std::string& bytes) override { keep(key, bytes); }
  void keep(const std::string& key, std::string bytes) override {
    const std::lock_guard lock(mutex);
    written.emplace_back(key, std::move(bytes));
  }
  Monitor monitor(std::function<bool()> interrupted = {}) {
    const auto context = std::make_shared<ExecutionContext>();
    context->store = this;
    return place_monitor({.interrupted = std::move(interrupted)}, context);
  }

  std::map<std::string, std::string> earlier;
  std::vector<std::pair<std::string, std::string>> written;
  std::mutex mutex;
};

TEST_CASE("pieces come back in order, may nest, and share out the threads") {
  for (const std::uint32_t threads : {1U, 2U, 8U}) {
    const Strings results =
        Scheduler({.threads = threads}).run(5, [](std::size_t i, const Scheduler& own) {
          const std::vector<std::size_t> inner =
              run_small_pieces(own, 2, [&](std::size_t k) { return 10 * i + k; });
          return std::to_string(inner[0]) + "," + std::to_string(inner[1]);
        });
    CHECK(results == Strings{"0,1", "10,11", "20,21", "30,31", "40,41"});
  }
  const auto shares = [](std::uint32_t threads, std::size_t count) {
    const Scheduler whole({.time_limit_seconds = 1e6, .threads = threads});
    return whole.run(count, [](std::size_t, const Scheduler& own) {
      const RunSettings allowed = own.applied_to({});
      const long turns = std::lround(1e6 / allowed.time_limit_seconds.value_or(1));
      return std::to_string(allowed.threads) + " in " + std::to_string(turns);
    });
  };
  CHECK(shares(8, 0).empty());
  CHECK(shares(8, 1) == Strings{"8 in 1"});
  CHECK(shares(8, 2) == Strings{"4 in 1", "4 in 1"});
  CHECK(shares(2, 3) == Strings{"1 in 2", "1 in 2", "2 in 1"});
}

TEST_CASE("the progress of pieces is told on the calling thread") {
  std::atomic<double> latest = 0;
  std::atomic<bool> elsewhere = false;
  const Monitor monitor{.progress = [&, caller = std::this_thread::get_id()](double done) {
    elsewhere = elsewhere || std::this_thread::get_id() != caller;
    latest = done;
  }};
  run_pieces(Scheduler({.threads = 2}, monitor), 2, [&](std::size_t, const Scheduler& own) {
    own.report(0.5);
    while (latest < 0.5) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return 0;
  });
  CHECK_FALSE(elsewhere);
}

TEST_CASE("the lowest-numbered piece's exception wins, even if it comes last") {
  std::atomic<bool> thrown = false;
  const Scheduler::Piece piece = [&](std::size_t i, const Scheduler&) -> std::string {
    if (i == 0) return "";
    if (i == 1) thrown.wait(false);
    thrown = true;
    thrown.notify_all();
    throw InputError("piece " + std::to_string(i));
  };
  CHECK_THROWS_WITH_AS(run_pieces(Scheduler({.threads = 2}), 9, piece), "piece 1", InputError);
}

TEST_CASE("finished pieces are kept and not run again, and those cut short are not kept") {
  MemoryStore first;
  Strings ran;
  const Scheduler::Piece piece = [&](std::size_t i, const Scheduler&) {
    return ran.emplace_back(1, 'a' + i);
  };
  const Monitor stopped = first.monitor([&] { return ran.size() >= 4; });
  CHECK(Scheduler({}, stopped).run(1, piece, true) == Strings{"a"});
  CHECK(Scheduler({.threads = 1}, stopped).run(4, piece) == Strings{"a", "b", "c", "d"});

  MemoryStore second;
  second.earlier.insert(first.written.begin(), first.written.end());
  ran.clear();
  CHECK(Scheduler({.threads = 1}, second.monitor()).run(4, piece) == Strings{"a", "b", "c", "d"});
  CHECK(ran == Strings{"c", "d"});
}

TEST_CASE("an engine resumed from any of its states gives the result of a plain run") {
  const auto run = toy::run_to_bytes;
  for (RunSettings settings : toy::runs_in_segments()) {
    INFO("engine ", static_cast<int>(settings.engine), ", steps ", settings.steps.value_or(0));
    const std::string plain = run(settings, {});
    MemoryStore unbroken;
    CHECK((run(settings, unbroken.monitor()) == plain));
    const std::size_t states = unbroken.written.size();
    REQUIRE(states >= 2);
    settings.threads = 2;
    for (std::size_t at = 0; at < states; at += 1 + at / 3) {
      MemoryStore resumed;
      for (std::size_t i = 0; i <= at; ++i) {
        resumed.earlier[unbroken.written[i].first] = unbroken.written[i].second;
      }
      CHECK((run(settings, resumed.monitor()) == plain));
      CHECK(resumed.written.size() == states - at - 1);
    }
  }
}

TEST_CASE("each chain's draws are kept, and follow the posterior") {
  const toy::Case& problem = toy::cases()[1];
  const PriorSettings prior{.max_nodes = 9};
  const toy::DiceModel model(problem.grammar, {1, 2}, 0.6);
  const toy::Truth truth = toy::enumerate(problem.grammar, prior, model, 2);
  for (const Engine engine : {Engine::tempering, Engine::mcmc, Engine::smc, Engine::exact}) {
    const Posterior found = run_engine(problem.grammar, prior, model,
                                       {.engine = engine, .chains = 3, .steps = 100'000});
    REQUIRE(found.draws.size() == (engine == Engine::smc || engine == Engine::exact ? 1 : 3));
    const std::size_t length = found.draws[0].size();
    CHECK((length >= kMostDraws / 2 && length <= kMostDraws));
    std::vector<double> faces(toy::kFaces);
    for (const std::vector<WeightedTree>& chain : found.draws) {
      CHECK(chain.size() == length);
      for (const WeightedTree& draw : chain) faces[model.face(draw.derivation)] += 1;
    }
    for (std::size_t face = 0; face < toy::kFaces; ++face) {
      // Four standard errors of 1,024 independent draws.
      CHECK(std::abs(faces[face] / static_cast<double>(length * found.draws.size()) -
                     truth.faces[face]) < 0.0625);
    }
  }
}

}  // namespace
}  // namespace gramarye
