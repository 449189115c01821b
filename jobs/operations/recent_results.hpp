#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "domsweep/core/hash.hpp"
#include "domsweep/store/record.hpp"

namespace domsweep::jobs {

/// An in-memory cache of recent results. If another thread is computing the same key, `get` waits
/// for it.
class RecentResults {
 public:
  store::Record get(const Digest& key, const std::function<store::Record()>& compute) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::scoped_lock lock(entry->mutex);
    if (!entry->result) entry->result = compute();
    return *entry->result;
  }

 private:
  struct Entry {
    Digest key;
    std::mutex mutex;
    std::optional<store::Record> result;
  };

  std::shared_ptr<Entry> find(const Digest& key) {
    constexpr std::size_t most_entries = 256;
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end())
      return *found;
    if (entries_.size() == most_entries) entries_.pop_front();
    return entries_.emplace_back(std::make_shared<Entry>(key));
  }

  std::mutex mutex_;
  std::deque<std::shared_ptr<Entry>> entries_;
};

}  // namespace domsweep::jobs
