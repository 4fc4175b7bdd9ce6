// Ties a job to its checkpoint and its ranks. A checkpoint holds the results of numbered pieces,
// not what they mean, so it also records what the command was given and is refused for any other.
#pragma once

#include <map>
#include <memory>

#include "data/files/output_claim.hpp"
#include "frontends/cli/command.hpp"

namespace gramarye {

class Checkpoint;
struct GrammarRequest;
struct Invocation;

class Resumption {
 public:
  Resumption();
  /// Gives the host back as it was.
  ~Resumption();
  Resumption(const Resumption&) = delete;
  Resumption& operator=(const Resumption&) = delete;

  void declare(Usage& usage, const CommandInfo& info);
  void begin(const Invocation& call, Host& host);
  /// Once the work is over: brings the checkpoint up to date.
  void save(bool interrupted);
  /// Once the answer has been delivered: removes the checkpoint, unless there is more to do.
  void finish(bool interrupted);

 private:
  /// By names that suit a message.
  using Facts = std::map<std::string, std::string>;

  void start_checkpoint(const Invocation& call, Host& host);
  Facts open_checkpoint();
  void tell_failure();

  std::optional<std::string> named_;
  double interval_seconds_ = 30;
  std::string path_;
  std::optional<OutputClaim> claim_;
  Facts facts_;
  std::unique_ptr<Checkpoint> checkpoint_;
  bool opened_ = false;
  Host* host_ = nullptr;
  Monitor hosts_monitor_;
};

/// These tell the host's checkpoint what is read. A grammar's other files follow as they are
/// opened.
void hash_for_checkpoint(const Host& host, const Table& table);
void hash_for_checkpoint(const Host& host, GrammarRequest& request);

}  // namespace gramarye
