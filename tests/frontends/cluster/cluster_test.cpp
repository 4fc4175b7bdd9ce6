// The checkpoint's file, and ranks that are threads of this process, so that no MPI is needed.
#include <csignal>
#include <filesystem>
#include <set>

#include <doctest/doctest.h>
#include <sys/resource.h>

#include "../../core/toy.hpp"
#include "core/exec/scheduler.hpp"
#include "frontends/cluster/checkpoint.hpp"
#include "scratch.hpp"

namespace gramarye {
namespace {

using Strings = std::vector<std::string>;
using test::Scratch;

struct Post {
  std::mutex mutex;
  std::vector<std::deque<Transport::Packet>> boxes;
};

class ThreadTransport final : public Transport {
 public:
  ThreadTransport(Post& post, std::size_t rank) : post_(post), rank_(rank) {}
  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return post_.boxes.size(); }
  void send(std::size_t to, std::shared_ptr<const std::string> bytes) override {
    const std::lock_guard lock(post_.mutex);
    post_.boxes[to].push_back({rank_, *bytes});
  }
  bool sending() override { return false; }
  std::optional<Packet> receive() override {
    const std::lock_guard lock(post_.mutex);
    std::deque<Packet>& box = post_.boxes[rank_];
    if (box.empty()) return std::nullopt;
    Packet packet = std::move(box.front());
    box.pop_front();
    return packet;
  }

 private:
  Post& post_;
  std::size_t rank_;
};

/// What each rank's program gives, or its exception's message. `signal` is the last rank's alone.
Strings on_ranks(std::size_t size,
                 const std::function<std::string(const Monitor&, Cluster&)>& program,
                 const std::function<bool()>& signal = {}) {
  Post post;
  post.boxes.resize(size);
  Strings results(size);
  std::vector<std::jthread> ranks;
  ranks.reserve(size);
  for (std::size_t rank = 0; rank < size; ++rank) {
    ranks.emplace_back([&, rank] {
      Cluster cluster(std::make_unique<ThreadTransport>(post, rank),
                      rank + 1 == size ? signal : nullptr);
      const auto context = std::make_shared<ExecutionContext>();
      context->network = &cluster;
      context->ranks = cluster.all();
      try {
        results[rank] =
            program(place_monitor({.interrupted = [&] { return cluster.interrupted(); }}, context),
                    cluster);
      } catch (const InputError& error) {
        results[rank] = std::string("input: ") + error.what();
      } catch (const std::exception& error) {
        results[rank] = error.what();
        cluster.fail(error.what());
      }
    });
  }
  ranks.clear();
  return results;
}

std::string joined(const Strings& parts) {
  std::string all;
  for (const std::string& part : parts) all += part;
  return all;
}

TEST_CASE("every engine gives every rank the result of a plain run") {
  for (const RunSettings& settings : toy::runs_in_segments()) {
    const std::string plain = toy::run_to_bytes(settings, {});
    for (const std::size_t size : {2, 5}) {
      INFO("engine ", static_cast<int>(settings.engine), " on ", size);
      CHECK((on_ranks(size, [&](const Monitor& monitor, Cluster&) {
               return toy::run_to_bytes(settings, monitor);
             }) == Strings(size, plain)));
    }
  }
}

TEST_CASE("nested pieces are each computed once, however many ranks there are") {
  for (const std::size_t size : {2, 3, 4, 7}) {
    std::atomic<int> calls = 0;
    const auto program = [&](const Monitor& monitor, Cluster&) {
      return joined(
          Scheduler({.threads = 2}, monitor).run(3, [&](std::size_t i, const Scheduler& own) {
            const auto letter = [&](std::size_t k, const Scheduler&) {
              ++calls;
              return std::string(1, static_cast<char>('a' + 4 * i + k));
            };
            return joined(own.run(4, letter, i == 1));
          }));
    };
    CHECK(on_ranks(size, program) == Strings(size, "abcdefghijkl"));
    CHECK(calls == 12);
  }
}

TEST_CASE("a rank that is busy with a long piece leaves the rest to the others") {
  std::atomic<int> done = 0;
  const auto program = [&](const Monitor& monitor, Cluster& cluster) {
    return joined(Scheduler({.threads = 1}, monitor).run(6, [&](std::size_t i, const Scheduler&) {
      while (i == 0 && done < 5) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      ++done;
      return std::to_string(cluster.rank());
    }));
  };
  CHECK(std::set<std::string>{"011111", "100000"}.contains(on_ranks(2, program)[0]));
}

TEST_CASE("a fault on one rank reaches all, and none hangs") {
  CHECK(on_ranks(3, [](const Monitor& monitor, Cluster&) {
          return joined(
              Scheduler({.threads = 1}, monitor).run(8, [](std::size_t i, const Scheduler&) {
                return i < 4 ? "" : throw InputError("piece " + std::to_string(i));
              }));
        }) == Strings(3, "input: piece 4"));
  const RunSettings endless{.engine = Engine::tempering, .tolerance = 1e-9, .budget = 1e6};
  CHECK(on_ranks(2, [&](const Monitor& monitor, Cluster& cluster) {
          if (cluster.rank() == 1) throw std::runtime_error("no such file");
          return toy::run_to_bytes(endless, monitor);
        })[0] == "rank 1 stopped: no such file");
}

TEST_CASE("ranks stop together at a time limit, or when one is interrupted") {
  for (const Engine engine : {Engine::tempering, Engine::mcmc, Engine::smc}) {
    for (const int polls : {0, 30}) {
      const RunSettings endless{.engine = engine, .tolerance = 1e-9, .budget = 1e6};
      const auto hurried = [&](const Monitor& monitor, Cluster& cluster) {
        RunSettings settings = endless;
        settings.time_limit_seconds = cluster.rank() == 1 ? 1e-9 + polls * 1e-3 : 1e6;
        return toy::run_to_bytes(settings, monitor);
      };
      const auto stopped = [&](const Monitor& monitor, Cluster&) {
        const std::string result = toy::run_to_bytes(endless, monitor);
        return monitor.interrupted() ? result : "";
      };
      int left = polls;
      for (const Strings& results :
           {on_ranks(3, hurried), on_ranks(3, stopped, [&] { return left-- <= 0; })}) {
        CHECK(results[0].size() > 200);
        CHECK((results == Strings(3, results[0])));
      }
    }
  }
}

TEST_CASE("pieces and states from every rank reach the checkpoint, for any number to resume") {
  const Scratch scratch;
  const std::string path = scratch.path("run");
  std::atomic<int> calls = 0;
  const auto program = [&](const Monitor& monitor, Cluster& cluster) {
    Checkpoint checkpoint(path, 1e6, &cluster, [&] { return read_journal(path); });
    monitor.context->store = &checkpoint;
    const Strings results =
        Scheduler({.threads = 1}, monitor).run(4, [&](std::size_t i, const Scheduler&) {
          ++calls;
          return std::to_string(i);
        });
    checkpoint.keep("/9/" + std::to_string(cluster.rank()), "old");
    checkpoint.keep("/9/" + std::to_string(cluster.rank()), "new");
    checkpoint.flush();
    return joined(results);
  };
  CHECK(on_ranks(2, program) == Strings(2, "0123"));
  CHECK(read_journal(path) == JournalRecords{{"/0/0", "0"},
                                             {"/0/1", "1"},
                                             {"/0/2", "2"},
                                             {"/0/3", "3"},
                                             {"/9/0", "new"},
                                             {"/9/1", "new"}});
  CHECK(on_ranks(3, program) == Strings(3, "0123"));
  CHECK(calls == 4);
}

/// A file of format 2, in which a finished piece has replaced the state below it.
constexpr std::string_view kSample = R"(gramarye checkpoint 2
17 36c5874bf2a1aaf0
the command
infer
10 2d8fe4f20e41741d
/1/0
state
13 e56475b860c9d5e2
/10
two
lines
9 727bbf956c2c4785
/1
result
)";

TEST_CASE("a checkpoint's file keeps its format") {
  const Scratch scratch;
  Journal journal(scratch.path("run"), {{"the command", "infer"}});
  journal.put("/1/0", "state");
  journal.put("/10", "two\nlines");
  journal.put("/1", "result");
  CHECK(scratch.read("run") == kSample);
  CHECK(decode_journal(kSample, "") ==
        JournalRecords{{"the command", "infer"}, {"/1", "result"}, {"/10", "two\nlines"}});
  CHECK_THROWS_WITH_AS(decode_journal("gramarye checkpoint 1\n", "x"),
                       doctest::Contains("another version"), InputError);
}

TEST_CASE("a file that is cut or damaged anywhere gives the records before that point") {
  const JournalRecords all{{"/0", "first"}, {"/1", std::string(3, '\0')}, {"/2", "third"}};
  const std::string whole = encode_journal(all);
  JournalRecords before;
  for (const auto& record : all) {
    const std::size_t start = encode_journal(before).size();
    JournalRecords after = before;
    after.insert(record);
    for (std::size_t at = start; at + 1 < encode_journal(after).size(); ++at) {
      std::string damaged = whole;
      damaged[at] ^= 4;
      CHECK(decode_journal(whole.substr(0, at), "") == before);
      CHECK(decode_journal(damaged, "") == before);
    }
    before = after;
  }
}

TEST_CASE("the file stays small however many states it is given") {
  const Scratch scratch;
  Journal journal(scratch.path("run"), {});
  for (char state = 'a'; state <= 'z'; ++state) {
    journal.put("/0", std::string(200'000, state));
    CHECK(std::filesystem::file_size(scratch.path("run")) < 1'500'000);
  }
  CHECK(read_journal(scratch.path("run")).at("/0").back() == 'z');
}

TEST_CASE("a full disk loses nothing that was written, and the file catches up afterwards") {
  const Scratch scratch;
  const std::string path = scratch.path("run");
  Journal journal(path, {});
  journal.put("/0", "kept");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  journal.put("/1", std::string(2000, 'x'));
  journal.put("/2", "lost for now");
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(journal.failure().value_or("").starts_with("cannot write"));
  CHECK(read_journal(path) == JournalRecords{{"/0", "kept"}});
  journal.put("/3", "room again");
  CHECK_FALSE(journal.failure());
  CHECK(read_journal(path).size() == 4);
}

}  // namespace
}  // namespace gramarye
