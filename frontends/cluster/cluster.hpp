// The ranks of one job. Each has a thread that only sends and receives, so rank 0 can hand out
// pieces and write the checkpoint while it computes like the rest. That thread sleeps between
// polls, since MPI's own waits spin and would take a core from the work.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "core/exec/execution_context.hpp"
#include "frontends/cluster/transport.hpp"

namespace gramarye {

/// A call that waits for a rank which has left throws, with that rank's reason. So whatever goes
/// wrong on one rank, none hangs.
class Cluster final : public Network {
 public:
  using Collector = std::function<void(const std::string& key, std::string bytes)>;

  /// `interrupted` is this rank's own signal, and may be empty.
  Cluster(std::unique_ptr<Transport> transport, std::function<bool()> interrupted);
  /// Waits until every rank has left.
  ~Cluster() override;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] Ranks all() const { return {0, peers_.size()}; }
  std::vector<std::string> exchange(const std::string& key, Ranks ranks, std::string own) override;
  std::size_t claim(const std::string& key) override;

  /// Sends bytes to rank 0's collector. They get there before any later exchange of this rank does.
  void post(const std::string& key, std::string_view bytes);
  /// The collector runs on the communication thread and must not throw. An empty one drops what
  /// comes.
  void collect(Collector collector);

  /// Whether any rank has been interrupted or has failed.
  [[nodiscard]] bool interrupted() const { return interrupted_; }
  /// Gives the reason that the others will get when this rank leaves.
  void fail(std::string reason) { failure_ = std::move(reason); }

 private:
  enum class Kind : char { exchange, claim, grant, post, interrupt, exit };
  struct Message {
    Kind kind;
    std::string key;
    std::string body;
  };
  struct Peer {
    std::deque<Message> inbox;
    /// Set once the rank has exited: its error, or empty if it finished.
    std::optional<std::string> exit_reason;
  };

  // These three need the lock.
  void send(Ranks to, Kind kind, const std::string& key, std::string_view body);
  Message await(std::unique_lock<std::mutex>& lock, std::size_t from, Kind kind);
  [[nodiscard]] bool all_exited() const;

  void communicate();
  void handle(Transport::Packet packet);

  std::unique_ptr<Transport> transport_;
  std::size_t rank_;
  std::function<bool()> own_signal_;
  std::atomic<bool> interrupted_ = false;
  std::string failure_;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable to_send_;
  std::vector<Peer> peers_;
  std::vector<std::pair<std::size_t, std::shared_ptr<const std::string>>> outbox_;
  std::map<std::string, std::size_t> claims_;

  std::mutex collector_mutex_;
  Collector collector_;
  std::jthread communicator_;
};

}  // namespace gramarye
