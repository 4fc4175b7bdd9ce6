// A search often holds some parameters still while it moves others, so what depends on those alone
// is worth keeping.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace gramarye {

/// For each key, the last thing that was made, and the parameters that it was made for. Any thread
/// may use it.
template <class Key, class Made>
class LastMade {
 public:
  /// Calls `make` unless it has what is asked for. Things of over `kMostHeld` in all, by their
  /// `size`, are not kept.
  template <class Make>
  std::shared_ptr<const Made> get(const Key& key, const std::vector<double>& parameters,
                                  std::size_t size, const Make& make) {
    constexpr std::size_t kMostHeld = 8'000'000;
    std::unique_lock lock(lock_);
    const auto found = entries_.find(key);
    if (found != entries_.end() && found->second.first == parameters) return found->second.second;
    lock.unlock();
    const auto made = std::make_shared<const Made>(make());
    lock.lock();
    const bool held = entries_.contains(key);
    if (held || size_ + size <= kMostHeld) {
      size_ += held ? 0 : size;
      entries_[key] = {parameters, made};
    }
    return made;
  }

 private:
  std::mutex lock_;
  std::map<Key, std::pair<std::vector<double>, std::shared_ptr<const Made>>> entries_;
  std::size_t size_ = 0;
};

}  // namespace gramarye
