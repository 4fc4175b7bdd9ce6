#include "frontends/cluster/checkpoint.hpp"

namespace gramarye {

Checkpoint::Checkpoint(std::string path, double interval_seconds, Cluster* cluster, Open open)
    : path_(std::move(path)),
      interval_(interval_seconds),
      cluster_(cluster),
      open_(std::move(open)) {}

Checkpoint::~Checkpoint() {
  if (cluster_ != nullptr) cluster_->collect({});
}

void Checkpoint::open() {
  if (cluster_ == nullptr || cluster_->rank() == 0) {
    earlier_ = open_();
    journal_.emplace(path_, *earlier_);
  }
  if (cluster_ == nullptr) return;
  if (journal_) {
    cluster_->collect([this](const std::string& key, std::string bytes) {
      journal_->put(key, std::move(bytes));
    });
  }
  const std::string own = journal_ ? encode_journal(*earlier_) : "";
  earlier_ = decode_journal(cluster_->exchange("checkpoint", cluster_->all(), own)[0], path_);
}

// The first call comes from the job's own thread, on every rank, before any work is spread.
const std::string* Checkpoint::find(const std::string& key) {
  if (!earlier_) open();
  const auto found = earlier_->find(key);
  return found != earlier_->end() ? &found->second : nullptr;
}

void Checkpoint::finish(const std::string& key, const std::string& bytes) {
  const std::lock_guard lock(mutex_);
  std::erase_if(states_, [&](const auto& state) { return state.first.starts_with(key + '/'); });
  write(key, bytes);
}

void Checkpoint::keep(const std::string& key, std::string bytes) {
  const std::lock_guard lock(mutex_);
  states_[key] = std::move(bytes);
  if (Clock::now() - written_ >= interval_) write_states();
}

void Checkpoint::flush() {
  {
    const std::lock_guard lock(mutex_);
    write_states();
  }
  if (cluster_ != nullptr) cluster_->exchange("flush", cluster_->all(), {});
}

std::optional<std::string> Checkpoint::failure() const {
  return journal_ ? journal_->failure() : std::nullopt;
}

void Checkpoint::write(const std::string& key, std::string bytes) {
  if (!journal_) return cluster_->post(key, bytes);
  journal_->put(key, std::move(bytes));
}

void Checkpoint::write_states() {
  for (auto& [key, bytes] : std::exchange(states_, {})) write(key, std::move(bytes));
  written_ = Clock::now();
}

}  // namespace gramarye
