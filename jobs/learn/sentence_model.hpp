#pragma once

#include "domsweep/acquire/method.hpp"
#include "domsweep/train/team.hpp"
#include "jobs/inputs/imported.hpp"
#include "jobs/learn/starting_weights.hpp"

namespace domsweep::jobs {

/// A frozen sentence encoder, hashed words, or a file of embeddings.
struct SentenceModel {
  Matrix embed(std::span<const Input> rows, acquire::Embedding part,
               const train::Compute& compute) const;
  std::size_t width() const;
  Digest key() const;

  const TextModel* files = nullptr;  ///< Of an encoder.
  std::string arithmetic;
  const StartingWeights* weights = nullptr;  ///< Those of the files.
  const ImportedEmbeddings* imported = nullptr;
};

/// What the sentence encoder reads of a row.
std::string text_to_embed(const Input& row, acquire::Embedding part = acquire::Embedding::whole);

/// In words of that text.
std::vector<std::size_t> lengths_of(std::span<const Input> rows);

}  // namespace domsweep::jobs
