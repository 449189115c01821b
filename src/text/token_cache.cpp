#include "domsweep/text/token_cache.hpp"

#include <mutex>
#include <unordered_map>

namespace domsweep::text {
namespace {

class CachingTokenizer final : public Tokenizer {
 public:
  CachingTokenizer(std::unique_ptr<Tokenizer> inner, std::size_t most_bytes)
      : inner_(std::move(inner)), most_bytes_(most_bytes) {
    marks_ = inner_->marks();
  }

  std::size_t vocabulary_size() const override { return inner_->vocabulary_size(); }
  Digest digest() const override { return inner_->digest(); }

  Pieces split(std::string_view utf8, std::size_t enough) const override {
    const Digest key = digest_of(utf8, enough);
    std::unique_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    lock.unlock();
    Pieces pieces = inner_->split(utf8, enough);
    lock.lock();
    if (bytes_ >= most_bytes_) {
      known_.clear();
      bytes_ = 0;
    }
    constexpr std::size_t bytes_per_entry = 128;
    bytes_ += bytes_per_entry + (pieces.size() * (sizeof(TokenId) + sizeof(ByteRange)));
    known_.emplace(key, pieces);
    return pieces;
  }

 private:
  std::unique_ptr<Tokenizer> inner_;
  std::size_t most_bytes_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<Digest, Pieces> known_;
  mutable std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Tokenizer> with_cache(std::unique_ptr<Tokenizer> tokenizer,
                                      std::size_t most_bytes) {
  return std::make_unique<CachingTokenizer>(std::move(tokenizer), most_bytes);
}

}  // namespace domsweep::text
