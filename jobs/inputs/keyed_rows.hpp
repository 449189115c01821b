#pragma once

#include <memory>
#include <span>
#include <vector>

#include "domsweep/data/corpus.hpp"

/// Rows as operations get them. Each type exposes only what its cache key covers, and is cheap to
/// copy.
namespace domsweep::jobs {

using RowList = std::vector<const data::Row*>;

std::vector<std::int64_t> classes_of(const RowList& rows);

/// A row without its label.
class Input {
 public:
  explicit Input(const data::Row* row) : row_(row) {}

  std::int64_t id() const { return row_->id(); }
  const std::string& text() const { return row_->text; }
  const std::string& second_text() const { return row_->second_text; }
  const std::string* passage() const { return row_->passage.get(); }
  const std::string& pixels() const { return row_->pixels; }

  bool has_text_of(const Input& other) const { return row_->place == other.row_->place; }
  bool operator==(const Input& other) const { return row_->text_digest == other.row_->text_digest; }

 private:
  const data::Row* row_;
};

inline std::vector<Input> inputs_of(const RowList& rows) { return {rows.begin(), rows.end()}; }

class Texts {
 public:
  std::size_t size() const { return rows_->size(); }
  Input operator[](std::size_t row) const { return Input((*rows_)[row]); }
  std::vector<Input> inputs() const { return inputs_of(*rows_); }
  std::vector<std::int64_t> ids() const;

  /// Of half A. No text is in both halves.
  std::size_t first_half_size() const;

  const Digest& key() const { return key_; }

 private:
  friend class LabelledRows;
  Texts() = default;

  std::shared_ptr<const RowList> rows_;
  Digest key_;
};

class LabelledRows {
 public:
  explicit LabelledRows(RowList rows);

  std::size_t size() const { return texts_.size(); }
  const RowList& list() const { return *texts_.rows_; }
  const Texts& texts() const { return texts_; }
  const Digest& key() const { return key_; }

 private:
  Texts texts_;
  Digest key_;
};

/// A row of a target's pool.
struct Pick {
  std::size_t source = 0;
  std::size_t position = 0;
};

/// Each source's rows. Methods see only this.
using Pool = std::vector<Texts>;

std::vector<std::size_t> source_sizes(const Pool& pool);

/// The sources' rows, end to end.
std::vector<Input> inputs_of(const Pool& pool);

/// Turns indices into the concatenated pool into a source and a position each.
std::vector<Pick> picks_at(std::span<const std::size_t> rows,
                           std::span<const std::size_t> source_sizes);

/// For training on rows once they are chosen.
class LabelledPool {
 public:
  explicit LabelledPool(std::vector<LabelledRows> sources);

  std::vector<std::size_t> source_sizes() const;
  RowList all() const;
  RowList at(std::span<const Pick> picks) const;
  const Digest& key() const { return key_; }

 private:
  std::shared_ptr<const std::vector<LabelledRows>> sources_;
  Digest key_;
};

}  // namespace domsweep::jobs
