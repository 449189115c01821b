#pragma once

#include <unordered_map>

#include "domsweep/core/matrix.hpp"
#include "jobs/inputs/row_set.hpp"

/// Rankings and embeddings that were made elsewhere. Their rows are found by their texts.
namespace domsweep::jobs {

class ImportedRanking {
 public:
  /// Throws InputError.
  ImportedRanking(std::string name, const config::Study& study);

  /// For each row of the pool, higher for better, and `unranked` if the file lacks it.
  std::vector<float> scores(const Target& target, std::size_t seed) const;
  std::size_t count_ranked(const Target& target, std::size_t seed) const;

  /// Throws InputError if it ranks fewer rows of the pool.
  void require_rows(const Target& target, std::size_t seed, std::size_t budget) const;

 private:
  static constexpr float unranked = 0;

  /// A target and a seed. Either is empty if the file has no such column.
  using Scope = std::pair<std::string, std::string>;

  std::string name_;
  std::string file_;
  bool by_target_ = false;
  bool by_seed_ = false;
  std::map<Scope, std::unordered_map<Digest, double>> scores_;
};

class ImportedEmbeddings {
 public:
  /// Keeps those of the pools and of the targets' training rows. Throws InputError if one is
  /// missing.
  ImportedEmbeddings(const config::Study& study, const data::Corpus& corpus,
                     std::span<const Target> targets);

  Matrix of(std::span<const Input> rows) const;
  std::size_t width() const { return vectors_.columns; }
  std::size_t bytes() const { return vectors_.values.size() * sizeof(float); }

  /// A digest of the whole file, so that it does not depend on the split.
  const Digest& key() const { return key_; }

 private:
  std::unordered_map<Digest, std::optional<std::size_t>> places_;  ///< Among the vectors.
  Matrix vectors_;
  Digest key_;
};

}  // namespace domsweep::jobs
