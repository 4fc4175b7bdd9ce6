#include "frontends/cli/resume.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <ostream>

#include <fmt/format.h>
#include <xxhash.h>

#include "data/cells.hpp"
#include "data/files/files.hpp"
#include "data/files/output_file.hpp"
#include "frontends/cli/arguments.hpp"
#include "frontends/cluster/checkpoint.hpp"
#include "jobs/problem/problem.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;
using Records = JournalRecords;

constexpr const char* kVersion = "the version of gramarye";
constexpr const char* kData = "the data";
constexpr const char* kGrammar = "the grammar";

void add_to_digest(std::string& digest, std::string_view bytes) {
  const std::uint64_t seed = XXH3_64bits(digest.data(), digest.size());
  digest = fmt::format("{:016x}", XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

/// Empty for a name that is no readable, regular file: reading a pipe would use it up.
std::string digest_of_file(const std::string& path) {
  std::string digest;
  std::error_code absent;
  if (path == "-" || !fs::is_regular_file(path, absent)) return digest;
  InputFile file(path, std::numeric_limits<std::size_t>::max());
  for (std::string block; file.append_block(block); block.clear()) add_to_digest(digest, block);
  return digest;
}

/// Whether an option says only how the work is done, or where its result goes.
bool is_incidental(const std::string& name, const CommandInfo& info) {
  Usage usage;
  Delivery delivery;
  delivery.declare(usage, info);
  return name == "--threads" || name.starts_with("--checkpoint") || name.starts_with("--save-") ||
         std::ranges::count(usage, name, &OptionSpec::name) > 0;
}

Records facts_of(const Invocation& call) {
  Records facts{{kVersion, GRAMARYE_VERSION}, {"the command", call.info.name}};
  for (const auto& [name, value] : call.given) {
    if (!is_incidental(name, call.info)) add_to_digest(facts[name], value);
  }
  for (const std::string& path : call.command->inputs()) {
    std::string digest = digest_of_file(path);
    if (!digest.empty()) facts["the content of " + quote(path)] = std::move(digest);
  }
  return facts;
}

/// The name of a fact in which they differ, if there is one.
std::optional<std::string> difference(const Records& ours, const Records& theirs) {
  for (const auto& [one, other] : {std::pair(&ours, &theirs), std::pair(&theirs, &ours)}) {
    for (const auto& fact : *one) {
      const auto found = other->find(fact.first);
      if (!is_work(fact) && (found == other->end() || *found != fact)) return fact.first;
    }
  }
  return std::nullopt;
}

void check_same_on_all_ranks(Cluster& cluster, const Records& facts) {
  const auto all = cluster.exchange("command", cluster.all(), encode_journal(facts));
  for (std::size_t rank = 1; rank < all.size(); ++rank) {
    if (all[rank] == all[0]) continue;
    throw InputError(
        fmt::format("ranks 0 and {} differ in {}", rank,
                    *difference(decode_journal(all[0], {}), decode_journal(all[rank], {}))),
        "all need the same command and files; set GRAMARYE_NO_MPI=1 to run each on its own");
  }
}

/// A checkpoint is read back and in the end removed, so it needs a file of its own.
void check_path(const std::string& path, const Invocation& call) {
  const Destination destination = check_writable(path);
  if (destination.kind != Destination::Kind::file) {
    throw InputError(fmt::format("a checkpoint needs a regular file, but {} is a stream", path));
  }
  for (const std::string& other : call.delivery.files(*call.command)) {
    if (other == "-" || destination_of(other).path != destination.path) continue;
    throw InputError(fmt::format("{} is named for both the checkpoint and a result", path));
  }
}

}  // namespace

Resumption::Resumption() = default;

Resumption::~Resumption() {
  if (host_ == nullptr) return;
  host_->monitor = std::move(hosts_monitor_);
  host_->hash_input = nullptr;
}

void Resumption::declare(Usage& usage, const CommandInfo& info) {
  if (!info.job) return;
  Section section(usage, "Long runs");
  section.each("--checkpoint", "FILE", "Keep progress here; the same command then resumes",
               [this](const std::string& text) {
                 if (text.empty() || text == "-") throw InputError("--checkpoint needs a file");
                 named_ = text;
               });
  section.number(
      "--checkpoint-every", "S", interval_seconds_, 0.0, 1e8,
      fmt::format("Seconds between saves of unfinished work (default {})", interval_seconds_));
}

void Resumption::begin(const Invocation& call, Host& host) {
  if (!call.info.job) return;
  const std::optional<std::string>& saved = call.delivery.run_file();
  if (saved && saved != "-" && !is_stream(*saved)) path_ = *saved + ".checkpoint";
  path_ = named_.value_or(path_);
  if (path_.empty() && host.cluster == nullptr) return;

  facts_ = facts_of(call);
  host_ = &host;
  hosts_monitor_ = host.monitor;
  const auto context = std::make_shared<ExecutionContext>();
  if (host.cluster != nullptr) {
    Records shared = facts_;
    shared["having a checkpoint"] = path_.empty() ? "no" : "yes";
    check_same_on_all_ranks(*host.cluster, shared);
    context->network = host.cluster;
    context->ranks = host.cluster->all();
  }
  if (!path_.empty()) start_checkpoint(call, host);
  context->store = checkpoint_.get();
  host.monitor = place_monitor(host.monitor, context);
}

void Resumption::start_checkpoint(const Invocation& call, Host& host) {
  if (host.leads) {
    check_path(path_, call);
    claim_.emplace(path_);
  }
  checkpoint_ = std::make_unique<Checkpoint>(path_, interval_seconds_, host.cluster,
                                             [this] { return open_checkpoint(); });
  host.hash_input = [this](const char* what, std::string_view bytes) {
    if (!opened_ && host_->leads) add_to_digest(facts_[what], bytes);
  };
  // Writes fail on any thread, but only this one may tell.
  host.monitor.progress = [this](double done) {
    tell_failure();
    if (hosts_monitor_.progress) hosts_monitor_.progress(done);
  };
}

Records Resumption::open_checkpoint() {
  Records earlier = read_journal(path_);
  opened_ = true;
  if (std::ranges::none_of(earlier, is_work)) return facts_;
  const std::optional<std::string> changed = difference(facts_, earlier);
  if (!changed) {
    host_->note("resuming from " + path_);
    return earlier;
  }
  const std::string what =
      fmt::format("{} is the checkpoint of another run, which differs in {}", path_, *changed);
  if (named_)
    throw InputError(what, "repeat that run's command, or delete the file to start again");
  const std::string aside = path_ + ".old";
  fs::rename(path_, aside);
  host_->note(what + "; it is now " + aside + ", and this run is starting afresh");
  return facts_;
}

void Resumption::tell_failure() {
  if (const std::optional<std::string> failure = checkpoint_->failure()) {
    host_->warn({{*failure + "; the run goes on, but its checkpoint is out of date"}});
  }
}

void Resumption::save(bool interrupted) {
  if (!checkpoint_) return;
  if (interrupted || host_->cluster != nullptr) checkpoint_->flush();
  if (interrupted) tell_failure();
}

void Resumption::finish(bool interrupted) {
  if (!opened_) return;
  std::error_code absent;
  if (!interrupted && (host_->out == nullptr || host_->out->flush())) {
    fs::remove(fs::canonical(path_, absent), absent);
  } else if (fs::exists(path_, absent)) {
    host_->note("the same command will resume from " + path_);
  }
}

void hash_for_checkpoint(const Host& host, const Table& table) {
  if (!host.hash_input) return;
  for (const Column& column : table.columns) {
    host.hash_input(kData, column.name);
    for (const std::string& level : column.levels) host.hash_input(kData, level);
    host.hash_input(kData, {reinterpret_cast<const char*>(column.codes.data()),
                            column.codes.size() * sizeof column.codes[0]});
  }
}

void hash_for_checkpoint(const Host& host, GrammarRequest& request) {
  if (!host.hash_input) return;
  host.hash_input(kGrammar, request.source.text);
  if (request.includer) {
    request.includer = [see = host.hash_input, includer = request.includer](const std::string& path,
                                                                            const Source& from) {
      Source source = includer(path, from);
      see(kGrammar, source.text);
      return source;
    };
  }
  request.locate = [see = host.hash_input, locate = request.locate,
                    folder = fs::path(request.folder)](const std::string& option) {
    std::string path = locate ? locate(option) : (folder / option).string();
    see(kGrammar, digest_of_file(path));
    return path;
  };
}

}  // namespace gramarye
