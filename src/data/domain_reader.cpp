#include "domain_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/questions.hpp"
#include "domsweep/data/readers.hpp"
#include "formats.hpp"
#include "idx.hpp"
#include "label_counter.hpp"
#include "paths.hpp"
#include "rows_in_use.hpp"

namespace domsweep::data {
namespace {

std::size_t count_words(std::string_view folded) { return 1 + std::ranges::count(folded, ' '); }

/// Such as NOANSWER, which a data set adds to each passage so that every question has a span.
bool is_no_answer_marker(std::string_view answer, std::string_view passage) {
  constexpr std::string_view word = "ANSWER";
  return answer.size() > word.size() && answer.find(word) != std::string_view::npos &&
         words_in(answer).size() == 1 && trim(passage).ends_with(answer);
}

using RowKeeper = std::function<void(Row, std::span<const OtherCell>)>;

/// Hands each usable row to a keeper, and counts what becomes of the others.
class DomainReader {
 public:
  DomainReader(const config::Domain& settings, const config::Study& study,
               const Originals& originals, RowKeeper keeper)
      : settings_(settings),
        split_seed_(study.split.seed),
        others_(study.takes_returned_labels ? OtherColumns::keep : OtherColumns::skip),
        originals_(originals),
        keeper_(std::move(keeper)),
        domain_{.name = settings.name, .key = settings.key()},
        labels_(settings, study.labels, tally_) {}

  Domain read() && {
    const FoundFiles found = find_files(settings_);
    tally_.files_passed_over = found.passed_over;
    for (const fs::path& path : found.files) {
      if (settings_.task.of_images() && is_idx_labels(path)) continue;
      const std::size_t before = tally_.read;
      count_layout(path, read_file_at(path));
      if (tally_.read == before) throw InputError("{}: the file has no rows", path.string());
    }
    labels_.refuse_several_labels();
    if (rows_by_words_.empty()) {
      throw InputError(
          "{}: no usable rows in {}{}: of {}, {} have no text, {} no label or answer in the "
          "passage, and {} are left out by label_map or subset",
          domain_.key, settings_.paths.front().string(),
          found.files.size() > 1 ? " or the other files" : "", with_commas(tally_.read),
          with_commas(tally_.no_text),
          with_commas(tally_.no_label + tally_.rejected + tally_.ignored + tally_.answers_lost),
          with_commas(tally_.mapped_out + tally_.other_subsets));
    }
    describe_lengths();
    return std::move(domain_);
  }

 private:
  struct Passage {
    std::shared_ptr<const std::string> text;
    Digest digest;
    Digest place;
    std::size_t words = 0;
  };

  Layout read_file_at(const fs::path& path) {
    if (settings_.task.of_images()) {
      require_file(path, settings_);
      read_idx(path, [&](const RawImage& raw) { add(path, raw); });
      return {.format = "IDX images"};
    }
    if (settings_.of_questions())
      return read_questions(
          path, settings_, [&](const RawQuestion& raw) { add(path, raw); }, others_);
    const auto sink = [&](const RawRow& raw) {
      raw.member.empty() ? add(path, raw) : add(path / raw.member, raw);
    };
    return read_rows(path, settings_.origin.sample ? as_sampled() : settings_, sink, others_);
  }

  void count_layout(const fs::path& file, Layout layout) {
    auto use = std::ranges::find(tally_.layouts, layout, &Tally::LayoutUse::layout);
    if (use == tally_.layouts.end()) use = tally_.layouts.insert(use, {std::move(layout), file});
    ++use->files;
  }

  void describe_lengths() {
    std::size_t shorter = 0;
    for (const auto& [words, rows] : rows_by_words_) {
      if (shorter <= tally_.usable() / 2) tally_.median_words = words;
      shorter += rows;
      tally_.most_words = words;
    }
  }

  /// The config's format and columns are those of the whole file, and not of its sample.
  config::Domain as_sampled() const {
    return {.name = settings_.name,
            .origin = settings_.origin,
            .task = settings_.task,
            .labels = settings_.labels};
  }

  void count_row(const fs::path& file, std::size_t line, std::size_t bytes) {
    throw_if_stop_requested();
    ++tally_.read;
    if (bytes > max_record_bytes) refuse_long_record(file.native(), line, "the text");
  }

  void keep(const fs::path& file, std::size_t words, Row row,
            std::span<const OtherCell> other_cells = {}) {
    if (domain_.files.empty() || domain_.files.back() != file.native())
      domain_.files.push_back(file);
    row.file = static_cast<std::uint32_t>(domain_.files.size() - 1);
    ++rows_by_words_[words];
    keeper_(std::move(row), other_cells);
  }

  bool needs_labels() const { return settings_.labels != config::Labels::ignored; }

  const Row* original_of(std::string_view id) const {
    const auto found = id.empty() ? originals_.end() : originals_.find(fold(id));
    return found == originals_.end() ? nullptr : found->second;
  }

  void add(const fs::path& file, const RawImage& raw) {
    count_row(file, raw.number, raw.pixels.size());
    if (domain_.image_size == ImageSize()) domain_.image_size = raw.size;
    require_size(file, raw.size, domain_.image_size);

    const std::string label =
        labels_.count(file, {.label = std::to_string(raw.label), .line = raw.number});
    if (label.empty()) return;
    const Digest digest = digest_bytes(raw.pixels);
    keep(file, 0,
         {.label = label,
          .pixels = std::string(raw.pixels),
          .text_digest = digest,
          .place = digest_of(split_seed_, digest),
          .line = raw.number});
  }

  void add(const fs::path& file, RawRow raw) {
    count_row(file, raw.line, raw.text.size());
    if (const Row* original = original_of(raw.id)) raw.text = original->text;
    const std::string folded = fold(raw.text);
    if (folded.empty()) {
      ++tally_.no_text;
      return;
    }
    const std::string label = needs_labels() ? labels_.count(file, raw) : "";
    if (needs_labels() && label.empty()) return;

    const std::string text = settings_.of_tags()
                                 ? fmt::to_string(fmt::join(words_in(raw.text), " "))
                                 : std::string(trim(raw.text));
    keep(file, count_words(folded),
         {.text = text,
          .label = label,
          .text_digest = digest_bytes(text),
          .place = digest_of(split_seed_, folded),
          .line = raw.line},
         raw.other_cells);
  }

  bool means_no_answer(const fs::path& file, const RawQuestion& raw) const {
    const std::string_view answer = trim(raw.claimed->text);
    if (!settings_.no_answer.empty()) return answer == trim(settings_.no_answer);
    if (!is_no_answer_marker(answer, raw.passage)) return false;
    throw InputError(
        "{0}:{1}: the answer {2} seems to mean that there is none; set {3}.no_answer = {2}",
        file.string(), raw.line, quote(answer), settings_.key());
  }

  /// Empty if the question is left out.
  std::optional<ByteRange> count_answer(const RawQuestion& raw) {
    const auto placed = raw.claimed ? place_answer(raw.passage, *raw.claimed) : std::nullopt;
    if (!raw.claimed || !placed) {
      ++(raw.claimed ? tally_.answers_lost : tally_.no_label);
      return std::nullopt;
    }
    tally_.answers_moved += placed->moved && raw.claimed->has_offset ? 1 : 0;
    return placed->range;
  }

  void add(const fs::path& file, RawQuestion raw) {
    count_row(file, raw.line, raw.question.size() + raw.passage.size());
    if (!settings_.subset.empty() && fold(raw.subset) != fold(settings_.subset)) {
      ++tally_.other_subsets;
      return;
    }
    if (const Row* original = original_of(raw.id)) {
      raw.question = original->text;
      raw.passage = *original->passage;
    }
    if (fold(raw.question).empty() || trim(raw.passage).empty()) {
      ++tally_.no_text;
      return;
    }
    if (!needs_labels()) raw.answers.clear();
    if (needs_labels() && raw.claimed && means_no_answer(file, raw)) raw.claimed.reset();
    const std::optional<ByteRange> answer = needs_labels() ? count_answer(raw) : ByteRange();
    if (!answer) return;

    if (!passage_.text || *passage_.text != raw.passage) {
      const std::string folded = fold(raw.passage);
      passage_ = {std::make_shared<std::string>(raw.passage), digest_bytes(raw.passage),
                  digest_of(split_seed_, folded), count_words(folded)};
    }
    keep(file, passage_.words,
         {.text = std::string(trim(raw.question)),
          .passage = passage_.text,
          .answers = raw.answers,
          .answer = *answer,
          .text_digest = digest_of(passage_.digest, trim(raw.question)),
          .place = passage_.place,
          .line = raw.line},
         raw.other_cells);
  }

  const config::Domain& settings_;
  std::size_t split_seed_;
  OtherColumns others_;
  const Originals& originals_;
  RowKeeper keeper_;
  std::map<std::size_t, std::size_t> rows_by_words_;
  Passage passage_;  ///< The latest.
  Domain domain_;
  Tally& tally_ = domain_.tally;
  LabelCounter labels_;
};

std::size_t rows_to_hold(const config::Domain& settings, const config::Study& study) {
  const config::Split& sizes = study.split;
  if (study.takes_returned_labels)
    return settings.labels == config::Labels::ignored ? sizes.pool : config::all_the_rest;
  std::size_t rows = 0;
  for (const std::size_t size :
       {sizes.pool, sizes.test, sizes.dev, sizes.target_train, sizes.model_selection})
    rows += std::min(size, config::all_the_rest - rows);
  return rows;
}

}  // namespace

Domain read_domain(const config::Domain& settings, const config::Study& study,
                   const Originals& originals) {
  const bool can_be_target =
      !study.takes_returned_labels || settings.labels != config::Labels::ignored;
  Census census(can_be_target);
  LastRows last(rows_to_hold(settings, study));
  Domain domain = DomainReader(settings, study, originals, [&](Row row, auto other_cells) {
                    census.add(row);
                    if (!last.wants(row)) return;
                    row.other_cells.assign(other_cells.begin(), other_cells.end());
                    last.add(std::move(row));
                  }).read();
  const std::vector<std::uint64_t> places = std::move(census).finish(domain, study.split);
  domain.rows = last.take();

  if (can_be_target && domain.rows.size() < domain.tally.usable()) {
    // Which rows the splits take depends on their duplicates, which are known only now.
    const auto is_read_again = [&](const Row& row) {
      return row.place == last.first_place() || std::ranges::binary_search(places, row.place.high);
    };
    std::erase_if(domain.rows, is_read_again);
    DomainReader(settings, study, originals, [&](Row row, auto /*other_cells*/) {
      if (is_read_again(row)) domain.rows.push_back(std::move(row));
    }).read();
  }
  domain.tally.unused = domain.tally.usable() - domain.rows.size();
  return domain;
}

}  // namespace domsweep::data
