// A Transport over MPI. Errors in MPI itself, such as a lost rank, end the whole job, as is its
// default.
#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include <mpi.h>

#include "frontends/cluster/transport.hpp"

namespace gramarye {
namespace {

/// MPI counts bytes in an int, so a long packet goes in parts.
constexpr std::size_t kLargestPart = std::size_t{1} << 30U;
enum Tag : int { last_part, earlier_part };

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  ~MpiTransport() override { MPI_Finalize(); }

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return size_; }

  void send(std::size_t to, std::shared_ptr<const std::string> bytes) override {
    std::size_t at = 0;
    do {
      const std::size_t part = std::min(kLargestPart, bytes->size() - at);
      MPI_Isend(bytes->data() + at, static_cast<int>(part), MPI_BYTE, static_cast<int>(to),
                at + part < bytes->size() ? earlier_part : last_part, MPI_COMM_WORLD,
                &sends_.emplace_back(Send{bytes}).request);
      at += part;
    } while (at < bytes->size());
  }

  bool sending() override {
    sends_.remove_if([](Send& send) {
      int done = 0;
      MPI_Test(&send.request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
    return !sends_.empty();
  }

  std::optional<Packet> receive() override {
    // A probe may only fetch a message, leaving it for the next to report.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Message message{};
      MPI_Status status{};
      MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
      if (found == 0) {
        ++misses;
        continue;
      }
      int count = 0;
      MPI_Get_count(&status, MPI_BYTE, &count);
      std::string& bytes = arriving_[status.MPI_SOURCE];
      bytes.resize(bytes.size() + count);
      MPI_Mrecv(bytes.data() + bytes.size() - count, count, MPI_BYTE, &message, MPI_STATUS_IGNORE);
      if (status.MPI_TAG == earlier_part) continue;
      return Packet{static_cast<std::size_t>(status.MPI_SOURCE), std::exchange(bytes, {})};
    }
    return std::nullopt;
  }

 private:
  struct Send {
    std::shared_ptr<const std::string> bytes;
    MPI_Request request{};
  };

  int rank_ = 0;
  int size_ = 1;
  std::list<Send> sends_;
  std::map<int, std::string> arriving_;
};

}  // namespace
}  // namespace gramarye

extern "C" [[gnu::visibility("default")]] gramarye::Transport* gramarye_open_transport() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  auto transport = std::make_unique<gramarye::MpiTransport>();
  return provided >= MPI_THREAD_SERIALIZED ? transport.release() : nullptr;
}
