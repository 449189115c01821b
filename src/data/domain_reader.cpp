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

namespace domsweep::data {
namespace {

std::size_t count_words(std::string_view folded) { return 1 + std::ranges::count(folded, ' '); }

class DomainReader {
 public:
  DomainReader(const config::Domain& settings, std::size_t split_seed, const Originals& originals)
      : settings_(settings),
        split_seed_(split_seed),
        originals_(originals),
        domain_{.name = settings.name, .key = settings.key()} {}

  Domain read() && {
    const FoundFiles found = find_files(settings_);
    tally_.files_passed_over = found.passed_over;
    for (const fs::path& path : found.files) {
      if (settings_.task == config::image_task && is_idx_labels(path)) continue;
      const std::size_t before = tally_.read;
      if (settings_.task == config::image_task) {
        require_file(path, settings_);
        read_idx(path, [&](const RawImage& raw) { add(path, raw); });
      } else if (settings_.of_questions()) {
        read_questions(path, settings_, [&](const RawQuestion& raw) { add(path, raw); });
      } else {
        read_rows(path, settings_.origin.sample ? as_sampled() : settings_, [&](const RawRow& raw) {
          add(raw.member.empty() ? path : path / raw.member, raw);
        });
      }
      if (tally_.read == before) throw InputError("{}: the file has no rows", path.string());
    }
    if (domain_.rows.empty()) {
      throw InputError(
          "{}: no usable rows in {}{}: of {}, {} have no text, {} no label or answer in the "
          "passage, and {} are left out by label_map or subset",
          domain_.key, settings_.paths.front().string(),
          found.files.size() > 1 ? " or the other files" : "", with_commas(tally_.read),
          with_commas(tally_.no_text), with_commas(tally_.no_label + tally_.answers_lost),
          with_commas(tally_.mapped_out + tally_.other_subsets));
    }
    std::ranges::sort(word_counts_);
    tally_.median_words = word_counts_[word_counts_.size() / 2];
    tally_.most_words = word_counts_.back();
    return std::move(domain_);
  }

 private:
  struct Passage {
    std::shared_ptr<const std::string> text;
    Digest digest;
    Digest place;
    std::size_t words = 0;
  };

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

  void keep(const fs::path& file, std::size_t words, Row row) {
    if (domain_.files.empty() || domain_.files.back() != file.native())
      domain_.files.push_back(file);
    row.file = static_cast<std::uint32_t>(domain_.files.size() - 1);
    word_counts_.push_back(words);
    domain_.rows.push_back(std::move(row));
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
          .line = raw.line});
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
          .line = raw.line});
  }

  const config::Domain& settings_;
  std::size_t split_seed_;
  const Originals& originals_;
  std::vector<std::size_t> word_counts_;
  Passage passage_;  ///< The latest.
  Domain domain_;
  Tally& tally_ = domain_.tally;
  LabelCounter labels_{settings_, tally_};
};

}  // namespace

Domain read_domain(const config::Domain& settings, const config::Study& study,
                   const Originals& originals) {
  return DomainReader(settings, study.split.seed, originals).read();
}

}  // namespace domsweep::data
