#include "frontends/cluster/cluster.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

namespace gramarye {
namespace {

/// While nothing happens, the communication thread's sleep grows from the shortest to the longest,
/// so polling adds only a small fraction to any wait.
constexpr std::chrono::microseconds kShortestSleep{20};
constexpr std::chrono::microseconds kLongestSleep{2000};

}  // namespace

Cluster::Cluster(std::unique_ptr<Transport> transport, std::function<bool()> interrupted)
    : transport_(std::move(transport)),
      rank_(transport_->rank()),
      own_signal_(std::move(interrupted)),
      peers_(transport_->size()),
      communicator_([this] { communicate(); }) {}

Cluster::~Cluster() {
  const std::lock_guard lock(mutex_);
  send(all(), Kind::exit, {}, failure_);
  peers_[rank_].exit_reason = failure_;
}

void Cluster::send(Ranks to, Kind kind, const std::string& key, std::string_view body) {
  // Nothing is sent after `exit`, so a rank that has had it from all the others may shut down.
  if (peers_[rank_].exit_reason) return;
  const auto bytes = std::make_shared<std::string>(static_cast<char>(kind) + key + '\n');
  bytes->append(body);
  for (std::size_t peer = to.first; peer < to.first + to.count; ++peer) {
    if (peer != rank_) outbox_.emplace_back(peer, bytes);
  }
  to_send_.notify_one();
}

Cluster::Message Cluster::await(std::unique_lock<std::mutex>& lock, std::size_t from, Kind kind) {
  Peer& peer = peers_[from];
  const auto next = [&] { return std::ranges::find(peer.inbox, kind, &Message::kind); };
  arrived_.wait(lock, [&] { return next() != peer.inbox.end() || peer.exit_reason; });
  const auto found = next();
  if (found == peer.inbox.end()) {
    throw std::runtime_error(fmt::format(
        "rank {} stopped: {}", from,
        peer.exit_reason->empty() ? "it finished before the others" : *peer.exit_reason));
  }
  Message message = std::move(*found);
  peer.inbox.erase(found);
  return message;
}

// Any two ranks take part in their common exchanges in the same order, so the key is only a check.
std::vector<std::string> Cluster::exchange(const std::string& key, Ranks ranks, std::string own) {
  std::unique_lock lock(mutex_);
  send(ranks, Kind::exchange, key, own);
  std::vector<std::string> bodies(ranks.count);
  bodies[rank_ - ranks.first] = std::move(own);
  for (std::size_t i = 0; i < ranks.count; ++i) {
    if (ranks.first + i == rank_) continue;
    Message message = await(lock, ranks.first + i, Kind::exchange);
    if (message.key != key) {
      throw std::runtime_error(fmt::format("ranks {} and {} are out of step, at `{}` and `{}`",
                                           rank_, ranks.first + i, key, message.key));
    }
    bodies[i] = std::move(message.body);
  }
  return bodies;
}

// The threads that claim at one time all claim the same key, so any grant suits any of them.
std::size_t Cluster::claim(const std::string& key) {
  std::unique_lock lock(mutex_);
  if (rank_ == 0) return claims_[key]++;
  send({0, 1}, Kind::claim, key, {});
  return std::stoull(await(lock, 0, Kind::grant).body);
}

void Cluster::post(const std::string& key, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  send({0, 1}, Kind::post, key, bytes);
}

void Cluster::collect(Collector collector) {
  const std::lock_guard lock(collector_mutex_);
  collector_ = std::move(collector);
}

bool Cluster::all_exited() const {
  return std::ranges::all_of(peers_, [](const Peer& peer) { return peer.exit_reason.has_value(); });
}

void Cluster::communicate() {
  for (std::chrono::microseconds sleep = kShortestSleep;;) {
    const bool signalled = !interrupted_ && own_signal_ && own_signal_();
    std::unique_lock lock(mutex_);
    if (signalled) {
      interrupted_ = true;
      send(all(), Kind::interrupt, {}, {});
    }
    const bool finished = all_exited();
    const auto packets = std::exchange(outbox_, {});
    lock.unlock();

    for (const auto& [to, bytes] : packets) transport_->send(to, bytes);
    bool busy = transport_->sending();
    if (finished && !busy) return;
    while (std::optional<Transport::Packet> packet = transport_->receive()) {
      handle(std::move(*packet));
      busy = true;
    }
    sleep = busy || !packets.empty() ? kShortestSleep : std::min(kLongestSleep, sleep * 5 / 4);
    lock.lock();
    to_send_.wait_for(lock, sleep, [this] { return !outbox_.empty(); });
  }
}

void Cluster::handle(Transport::Packet packet) {
  std::string& bytes = packet.bytes;
  const std::size_t end = bytes.find('\n');
  Message message{static_cast<Kind>(bytes[0]), bytes.substr(1, end - 1), {}};
  message.body = std::move(bytes.erase(0, end + 1));
  if (message.kind == Kind::post) {
    const std::lock_guard lock(collector_mutex_);
    if (collector_) collector_(message.key, std::move(message.body));
    return;
  }
  const std::lock_guard lock(mutex_);
  if (message.kind == Kind::claim) {
    send({packet.from, 1}, Kind::grant, {}, std::to_string(claims_[message.key]++));
  } else if (message.kind == Kind::interrupt) {
    interrupted_ = true;
  } else if (message.kind == Kind::exit) {
    if (!message.body.empty()) interrupted_ = true;
    peers_[packet.from].exit_reason = std::move(message.body);
  } else {
    peers_[packet.from].inbox.push_back(std::move(message));
  }
  arrived_.notify_all();
}

}  // namespace gramarye
