#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "domsweep/config/study.hpp"
#include "domsweep/core/hash.hpp"
#include "domsweep/core/tokens.hpp"
#include "domsweep/data/layout.hpp"

namespace domsweep::data {

using RowIndex = std::uint32_t;

struct Row {
  std::string text;         ///< Or the question.
  std::string second_text;  ///< Of a pair.
  std::string label;
  std::int64_t class_number = 0;
  std::vector<std::int64_t> classes;  ///< Multi-label only. `label` lists their names as JSON.

  std::vector<std::int64_t> tags;  ///< Tagging only: one per word. `label` has their names.
  std::string pixels;              ///< Images only: one byte per pixel.

  // Question answering only.
  std::shared_ptr<const std::string> passage;
  std::vector<std::string> answers;
  ByteRange answer;  ///< The first answer's span in the passage.

  Digest text_digest;
  Digest place;            ///< Sort key: a hash of the split seed and the folded text or passage.
  std::uint32_t file = 0;  ///< An index into the domain's `files`.
  std::size_t line = 0;
  /// For `select` and `train`, the row's other columns in the file's order, to be written back.
  /// A source's labels are among them. They are no part of any key.
  std::vector<OtherCell> other_cells;

  /// Depends on the text alone, not on its position in the file.
  std::int64_t id() const { return static_cast<std::int64_t>(text_digest.low >> 1); }
  /// The id as written in output files: as text, since a spreadsheet would round a number.
  std::string code() const;
  static bool is_code(std::string_view id);
  /// The passage, or a pair's second text, or nothing.
  std::string_view other_text() const { return passage ? std::string_view(*passage) : second_text; }
  /// Equal for duplicates.
  Digest identity() const;
};

struct ImageSize {
  std::size_t height = 0;
  std::size_t width = 0;

  bool operator==(const ImageSize&) const = default;
};

/// What became of every row in a domain's files.
struct Tally {
  struct LabelUse {
    std::size_t rows = 0;
    std::string first_seen;                        ///< "file:line"
    std::map<std::string, std::size_t> spellings;  ///< Rows by each way that a class was written.
    std::optional<std::size_t> code;  ///< Its number, in a file that names its classes.
  };
  struct LayoutUse {
    Layout layout;
    std::string first_file;
    std::size_t files = 0;
  };

  std::size_t read = 0;
  std::size_t no_text = 0;
  std::size_t no_label = 0;
  std::size_t rejected = 0;    ///< In Prodigy.
  std::size_t ignored = 0;     ///< Likewise.
  std::size_t mapped_out = 0;  ///< Left out by label_map.
  std::size_t relabelled = 0;
  std::size_t empty_label_sets = 0;  ///< Labelled, and kept.
  std::size_t converted = 0;         ///< To BIO tags.
  std::size_t other_subsets = 0;
  std::size_t answers_lost = 0;  ///< Left out, as their passage does not hold them.
  std::size_t answers_moved = 0;
  std::size_t repeats = 0;            ///< Rows whose folded text an earlier row has. They are kept.
  std::size_t conflicting = 0;        ///< Texts that come with more than one label.
  std::size_t unused = 0;             ///< In neither the target's splits nor the pool.
  std::size_t shortlisted = 0;        ///< In a selection's pool, from beyond its random sample.
  std::size_t offered_already = 0;    ///< Left out of a selection's pool as repeats.
  std::size_t labelled_already = 0;   ///< Returned, and left out as repeats.
  std::size_t passage_held_back = 0;  ///< Returned, but about a dev or test passage: left out.
  std::size_t texts_restored = 0;
  std::size_t texts_edited = 0;
  std::size_t texts_unchecked = 0;  ///< Changed since they were selected, with no original at hand.
  std::size_t outvoted = 0;
  std::size_t tied = 0;
  std::size_t odd_spans = 0;                ///< Rows left out for an invalid span.
  std::string first_odd_span;               ///< Where, and what is wrong with it.
  std::vector<std::string> files_not_read;  ///< In labelled/, with an unknown extension.
  std::size_t files_passed_over = 0;
  std::size_t median_words = 0;
  std::size_t most_words = 0;
  std::map<std::string, LabelUse> labels;
  std::vector<LayoutUse> layouts;

  std::size_t usable() const {
    return read - no_text - no_label - rejected - ignored - mapped_out - other_subsets -
           answers_lost - outvoted - tied - odd_spans;
  }
};

struct TargetSplits {
  std::vector<RowIndex> test;
  std::vector<RowIndex> dev;
  std::vector<RowIndex> train;
  std::vector<RowIndex> model_selection;
};

struct Domain {
  std::string name;
  std::string key;  ///< In the config.
  std::vector<std::string> files;
  ImageSize image_size;
  std::vector<Row> rows;  ///< Those in use, sorted by `place`. Shortlisted ones follow.
  /// The high halves of all rows' places, the unused ones' too, sorted. A source for `select` has
  /// none.
  std::deque<std::uint64_t> places;
  std::optional<TargetSplits> as_target;  ///< Empty if there are too few rows.
  std::vector<RowIndex> pool;
  Tally tally;
  std::vector<RowIndex> returned;  ///< Rows of other domains, labelled after a selection.
  std::unordered_set<Digest> returned_identities;

  /// "file:line", for messages.
  std::string location_of(const Row& row) const;
  bool has_text_of(const Row& row) const;
  bool is_sampled(RowIndex row) const { return row + tally.shortlisted < rows.size(); }
};

struct Corpus {
  std::vector<std::string> labels_scored() const;
  std::vector<std::string> spellings_scored() const;
  bool has_pairs() const;

  std::vector<Domain> domains;         ///< As in the study.
  std::vector<std::string> labels;     ///< By class number.
  std::vector<std::string> spellings;  ///< Of the labels, as the user wrote them.
  std::size_t new_labels = 0;          ///< How many of the last labels only returned rows have.
  std::vector<std::string> test_only_labels;  ///< Numbered after `labels`. No model knows these.
  std::optional<std::size_t> unlabelled;      ///< One more domain: the target's rows with no label.
  Tally test;      ///< Of `select.test`, whose rows are the target's too.
  Tally returned;  ///< Of the rows that came back labelled, and are now the target's.
};

/// Reads, checks, orders and splits every domain. Throws InputError.
Corpus load_corpus(const config::Study& study);

}  // namespace domsweep::data
