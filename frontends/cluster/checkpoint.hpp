// The CheckpointStore that a job sees, on any rank. Results are written at once. States of
// unfinished work come every second or so, and only the latest of each is written, now and then.
#pragma once

#include <chrono>

#include "frontends/cluster/cluster.hpp"
#include "frontends/cluster/journal.hpp"

namespace gramarye {

class Checkpoint final : public CheckpointStore {
 public:
  /// Gives the records to start from. It is called on rank 0 alone, and only when the job first
  /// looks up a record, since by then it has read all its input. It may throw.
  using Open = std::function<JournalRecords()>;

  /// `cluster` may be null. Only rank 0 touches the file.
  Checkpoint(std::string path, double interval_seconds, Cluster* cluster, Open open);
  ~Checkpoint() override;
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  const std::string* find(const std::string& key) override;
  void finish(const std::string& key, const std::string& bytes) override;
  void keep(const std::string& key, std::string bytes) override;

  /// Writes the latest states of every rank; each must call it.
  void flush();
  /// Why the file is not up to date, if it is not.
  [[nodiscard]] std::optional<std::string> failure() const;

 private:
  using Clock = std::chrono::steady_clock;

  void open();
  // These two need the lock.
  void write(const std::string& key, std::string bytes);
  void write_states();

  std::string path_;
  std::chrono::duration<double> interval_;
  Cluster* cluster_;
  Open open_;
  std::optional<JournalRecords> earlier_;
  std::optional<Journal> journal_;

  std::mutex mutex_;
  JournalRecords states_;
  Clock::time_point written_ = Clock::now();
};

}  // namespace gramarye
