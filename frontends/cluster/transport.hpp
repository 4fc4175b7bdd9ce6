// All that is asked of MPI: bytes from one rank to another, in order. So little that it fits in a
// module which plain runs never load, and that tests can stand in for it with threads.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace gramarye {

/// Used by one thread at a time. No call waits for another rank to act.
class Transport {
 public:
  struct Packet {
    std::size_t from = 0;
    std::string bytes;
  };

  virtual ~Transport() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  virtual void send(std::size_t to, std::shared_ptr<const std::string> bytes) = 0;
  /// Moves earlier sends along, and says whether any is unfinished.
  virtual bool sending() = 0;
  virtual std::optional<Packet> receive() = 0;
};

/// The module's one export. It gives null if MPI cannot be used from a second thread.
using OpenTransport = Transport* (*)();
inline constexpr const char* kOpenTransport = "gramarye_open_transport";

}  // namespace gramarye
