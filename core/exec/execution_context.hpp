// Where a part of a job runs: which ranks share it, and under what name a checkpoint knows it. The
// core knows no MPI and no files; a front end supplies them behind Network and CheckpointStore.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/engine.hpp"

namespace gramarye {

/// A checkpoint. Keys are paths, such as "/2/14", and all calls are safe on any thread.
class CheckpointStore {
 public:
  virtual ~CheckpointStore() = default;

  /// What an earlier run left under this key. Every rank gets the same answer.
  virtual const std::string* find(const std::string& key) = 0;
  /// The result of a piece, which makes all that is kept below its key needless.
  virtual void finish(const std::string& key, const std::string& bytes) = 0;
  /// The latest state of unfinished work. It comes often, and need not be written each time.
  virtual void keep(const std::string& key, std::string bytes) = 0;
};

struct Ranks {
  std::size_t first = 0;
  std::size_t count = 1;
};

class Network {
 public:
  virtual ~Network() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  /// Each of `ranks` calls this with the same key, and gets what each gave, in order of rank.
  virtual std::vector<std::string> exchange(const std::string& key, Ranks ranks,
                                            std::string own) = 0;
  /// How many claims of this key came earlier, from any rank. Safe on any thread.
  virtual std::size_t claim(const std::string& key) = 0;
};

/// An exception in a form that can reach other ranks.
struct PieceFault {
  enum class Kind { input, memory, other };

  /// Of the exception being handled.
  static PieceFault caught(std::size_t index);
  [[noreturn]] void raise() const;

  std::size_t index = 0;
  Kind kind = Kind::other;
  std::string message;
  /// Empty on other ranks.
  std::exception_ptr original;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(index, kind, message);
  }
};

/// What some numbered tasks came to.
struct TaskResults {
  std::vector<std::pair<std::size_t, std::string>> results;
  std::optional<PieceFault> fault;
  std::optional<Stop> halt;

  /// Keeps the lowest-numbered.
  void fail(PieceFault other);
};

struct ExecutionContext {
  /// Either may be null.
  CheckpointStore* store = nullptr;
  Network* network = nullptr;
  Ranks ranks;
  std::string path;

  /// Among several ranks, an interrupt reaches each at its own moment, so the program must not
  /// branch on it. `alarm` is that live signal; `interrupted` is what all knew when they last
  /// pooled, and is what their Monitor says.
  std::function<bool()> alarm;
  std::atomic<bool> interrupted = false;

  std::size_t calls = 0;

  [[nodiscard]] bool shared() const { return ranks.count > 1; }
  /// This rank's place among `ranks`.
  [[nodiscard]] std::size_t position() const {
    return shared() ? network->rank() - ranks.first : 0;
  }
  std::string next_key() { return path + '/' + std::to_string(calls++); }

  /// The results of all the ranks together; each must call it.
  TaskResults pool(const std::string& key, TaskResults own);
};

/// Never null: by default there is one rank and no checkpoint.
std::shared_ptr<ExecutionContext> context_of(const Monitor& monitor);

/// `monitor` with its work placed at `context`.
Monitor place_monitor(Monitor monitor, std::shared_ptr<ExecutionContext> context);

/// Whether work under way should stop, though other ranks may not know it yet.
bool alarmed(const Monitor& monitor);

}  // namespace gramarye
