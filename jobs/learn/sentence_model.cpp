#include "jobs/learn/sentence_model.hpp"

#include <deque>

#include "domsweep/data/folding.hpp"
#include "domsweep/text/hashed_embedding.hpp"
#include "domsweep/train/inference.hpp"

namespace domsweep::jobs {

/// Questions on one passage lie side by side, and share its embedding.
Matrix SentenceModel::embed(std::span<const Input> rows, acquire::Embedding part,
                            const train::Compute& compute) const {
  if (imported != nullptr) {
    if (part == acquire::Embedding::whole) return imported->of(rows);
    throw acquire::Undefined("a file has no embeddings of questions or passages alone");
  }
  std::vector<std::string> texts;
  std::vector<std::size_t> text_of_row;
  for (const Input& row : rows) {
    std::string text = text_to_embed(row, part);
    if (texts.empty() || texts.back() != text) texts.push_back(std::move(text));
    text_of_row.push_back(texts.size() - 1);
  }

  Matrix distinct;
  if (files != nullptr) {
    std::deque<std::vector<TokenId>> ids;
    for (const std::string& text : texts) ids.push_back(files->encode(text).tokens);
    const nn::SentenceEncoder encoder(files->config, files->pooling);
    distinct = train::embed(encoder, weights->get(*files, encoder.layout(), 0, compute.device),
                            std::vector<Tokens>(ids.begin(), ids.end()), compute);
  } else {
    for (const std::string& text : texts) distinct.append(text::hashed_embedding(text));
  }
  Matrix vectors;
  for (const std::size_t text : text_of_row) vectors.append(distinct.row(text));
  return vectors;
}

std::size_t SentenceModel::width() const {
  if (imported != nullptr) return imported->width();
  return files != nullptr ? files->config.width : text::hashed_embedding("").size();
}

Digest SentenceModel::key() const {
  if (imported != nullptr) return imported->key();
  return files != nullptr ? digest_of(files->digest(), arithmetic)
                          : digest_of(config::builtin_hashed);
}

std::string text_to_embed(const Input& row, acquire::Embedding part) {
  if (!row.second_text().empty()) return fmt::format("{} {}", row.text(), row.second_text());
  if (row.passage() == nullptr || part == acquire::Embedding::question) return row.text();
  const std::string_view passage = data::trim(*row.passage());
  return part == acquire::Embedding::passage ? std::string(passage)
                                             : fmt::format("{} {}", row.text(), passage);
}

std::vector<std::size_t> lengths_of(std::span<const Input> rows) {
  std::vector<std::size_t> lengths(rows.size());
  std::ranges::transform(rows, lengths.begin(), [](const Input& row) {
    return data::words_in(text_to_embed(row)).size();
  });
  return lengths;
}

}  // namespace domsweep::jobs
