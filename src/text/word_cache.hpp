#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "domsweep/text/tokenizer.hpp"

namespace domsweep::text {

struct ViewHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>()(text);
  }
};

template <class Value>
using ByText = std::unordered_map<std::string, Value, ViewHash, std::equal_to<>>;

/// Caches each word's tokens, since most words recur. Hold its mutex to use it.
class WordCache {
 public:
  /// Valid until the next call.
  const Pieces& find(std::string_view word, const auto& split) {
    constexpr std::size_t most_bytes = std::size_t{1} << 20;
    if (const auto found = known_.find(word); found != known_.end()) return found->second;
    bytes_ += word.size();
    if (bytes_ > most_bytes) {
      known_.clear();
      bytes_ = word.size();
    }
    return known_.emplace(word, split(word)).first->second;
  }

  std::mutex mutex;

 private:
  ByText<Pieces> known_;
  std::size_t bytes_ = 0;
};

}  // namespace domsweep::text
