#include "domain_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ballots.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/questions.hpp"
#include "domsweep/data/readers.hpp"
#include "formats.hpp"
#include "idx.hpp"
#include "label_counter.hpp"
#include "no_labels.hpp"
#include "paths.hpp"
#include "rows_in_use.hpp"

namespace domsweep::data {
namespace {

std::size_t count_words(std::string_view folded) { return 1 + std::ranges::count(folded, ' '); }

/// Sets the digests of a text or a pair.
void identify(Row& row, std::size_t split_seed, std::string_view folded,
              std::string_view second_folded) {
  row.text_digest = digest_bytes(row.text);
  row.place = digest_of(split_seed, folded);
  if (row.second_text.empty()) return;
  row.text_digest = digest_of(row.text_digest, row.second_text);
  row.place = digest_of(row.place, second_folded);
}

/// Such as NOANSWER, which a data set adds to each passage so that every question has a span.
bool is_no_answer_marker(std::string_view answer, std::string_view passage) {
  constexpr std::string_view word = "ANSWER";
  return answer.size() > word.size() && answer.find(word) != std::string_view::npos &&
         words_in(answer).size() == 1 && trim(passage).ends_with(answer);
}

/// Hands each usable row to a keeper, and counts what becomes of the others.
class DomainReader {
 public:
  DomainReader(const config::Domain& settings, const config::Study& study, RowKeeper keeper,
               const Returning* returning = nullptr)
      : settings_(settings),
        split_seed_(study.split.seed),
        others_(study.takes_returned_labels ? OtherColumns::keep : OtherColumns::skip),
        returning_(returning),
        keeper_(std::move(keeper)),
        domain_{.name = settings.name, .key = settings.key()},
        labels_(settings, study.labels,
                returning != nullptr ? returning->known_labels : study.labels, tally_) {}

  Domain read() && {
    const FoundFiles found = find_files(settings_);
    tally_.files_passed_over = found.passed_over;
    for (const fs::path& path : found.files) {
      if (settings_.task.of_images() && is_idx_labels(path)) continue;
      const std::size_t before = tally_.read;
      count_layout(path, read_file_at(path));
      count_ballots();
      if (tally_.read == before) throw InputError("{}: the file has no rows", path.string());
    }
    labels_.refuse_several_labels();
    if (tally_.no_label > 0 && tally_.no_label + tally_.no_text == tally_.read)
      throw NoLabels("{}: no row of {} has {}", settings_.key(), found.files.front().string(),
                     settings_.of_questions() ? "an answer" : "a label");
    if (rows_by_words_.empty()) refuse_unusable(settings_, tally_);
    describe_lengths();
    return std::move(domain_);
  }

  /// For a target that was already read, and is known to have unlabelled rows.
  Domain read_only_unlabelled() && {
    wants_unlabelled_ = true;
    for (const fs::path& path : find_files(settings_).files) read_file_at(path);
    describe_lengths();
    return std::move(domain_);
  }

  Domain add_file_to(Domain so_far) && {
    domain_ = std::move(so_far);
    const std::size_t before = tally_.read;
    const fs::path& path = settings_.paths.front();
    Layout layout = read_file_at(path);
    if (tally_.read > before) count_layout(path, std::move(layout));
    count_ballots();
    labels_.refuse_several_labels();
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
            std::span<const OtherCell> other_cells = {}, Vote vote = Vote::none) {
    if (domain_.files.empty() || domain_.files.back() != file.native())
      domain_.files.push_back(file);
    row.file = static_cast<std::uint32_t>(domain_.files.size() - 1);
    if (vote != Vote::none) {
      row.other_cells.assign(other_cells.begin(), other_cells.end());
      return ballots_.add(std::move(row), vote);
    }
    ++rows_by_words_[words];
    keeper_(std::move(row), other_cells);
  }

  void count_ballots() {
    Ballots::Outcome outcome = std::exchange(ballots_, {}).count();
    tally_.outvoted += outcome.outvoted.size();
    tally_.tied += outcome.tied.size();
    for (const auto* losers : {&outcome.outvoted, &outcome.tied}) {
      for (const Row& row : *losers) labels_.take_back(row.label);
    }
    for (Row& row : outcome.kept) {
      ++rows_by_words_[count_words(fold(row.passage ? *row.passage : row.text))];
      const std::vector<OtherCell> other_cells = std::exchange(row.other_cells, {});
      keeper_(std::move(row), other_cells);
    }
  }

  bool needs_labels() const {
    return settings_.labels != config::Labels::ignored && !wants_unlabelled_;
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
    if (wants_unlabelled_ && (!trim(raw.label).empty() || raw.verdict != Verdict::accepted)) return;
    if (wants_unlabelled_) raw.vote = Vote::none;
    std::string_view second = raw.second_text.value_or("");
    count_row(file, raw.line, raw.text.size() + second.size());
    if (returning_ != nullptr) {
      returning_->settle_texts(file, {raw.line, raw.id, !trim(raw.label).empty(), raw.text, second},
                               tally_);
    }
    const std::string folded = fold(raw.text);
    const std::string second_folded = fold(second);
    if (folded.empty() || (raw.second_text && second_folded.empty())) {
      ++tally_.no_text;
      return;
    }
    const std::string label = needs_labels() ? labels_.count(file, raw) : "";
    if (needs_labels() && label.empty()) return;

    Row row{.text = as_kept(raw.text, settings_.of_tags()),
            .second_text = std::string(trim(second)),
            .label = label,
            .line = raw.line};
    identify(row, split_seed_, folded, second_folded);
    keep(file, count_words(folded) + (raw.second_text ? count_words(second_folded) : 0),
         std::move(row), raw.other_cells, raw.vote);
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
    if (returning_ != nullptr) {
      returning_->settle_texts(
          file, {raw.line, raw.id, raw.claimed.has_value(), raw.question, raw.passage}, tally_);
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
         raw.other_cells, raw.vote);
  }

  const config::Domain& settings_;
  std::size_t split_seed_;
  OtherColumns others_;
  const Returning* returning_;
  RowKeeper keeper_;
  bool wants_unlabelled_ = false;
  std::map<std::size_t, std::size_t> rows_by_words_;
  Ballots ballots_;  ///< Of the current file.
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

std::string as_kept(std::string_view text, bool of_tags) {
  return of_tags ? fmt::to_string(fmt::join(words_in(text), " ")) : std::string(trim(text));
}

Domain read_domain(const config::Domain& settings, const config::Study& study) {
  const bool can_be_target =
      !study.takes_returned_labels || settings.labels != config::Labels::ignored;
  Census census(can_be_target);
  LastRows last(rows_to_hold(settings, study));
  Domain domain = DomainReader(settings, study, [&](Row row, auto other_cells) {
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
    DomainReader(settings, study, [&](Row row, auto /*other_cells*/) {
      if (is_read_again(row)) domain.rows.push_back(std::move(row));
    }).read();
  }
  domain.tally.unused = domain.tally.usable() - domain.rows.size();
  return domain;
}

Domain read_unlabelled(const config::Domain& settings, const config::Study& study) {
  LastRows last(study.split.pool);
  Domain domain = DomainReader(settings, study, [&](Row row, auto other_cells) {
                    row.other_cells.assign(other_cells.begin(), other_cells.end());
                    if (last.wants(row)) last.add(std::move(row));
                  }).read_only_unlabelled();
  domain.name += " (unlabelled)";
  domain.rows = last.take();
  domain.tally.unused = domain.tally.usable() - domain.rows.size();
  return domain;
}

void for_each_row(const config::Domain& settings, const config::Study& study,
                  const std::function<void(const Row&)>& visit) {
  DomainReader(settings, study, [&](const Row& row, auto /*other_cells*/) { visit(row); }).read();
}

void for_each_offered_row(const config::Domain& settings, const config::Study& study,
                          const RowKeeper& visit) {
  DomainReader reader(settings, study, visit);
  settings.labels == config::Labels::ignored ? std::move(reader).read()
                                             : std::move(reader).read_only_unlabelled();
}

Row row_of_text(const config::Study& study, std::string_view text, std::string_view other_text) {
  Row row{.text = as_kept(text, study.task.of_tags())};
  if (!study.task.of_questions()) {
    row.second_text = trim(other_text);
    identify(row, study.split.seed, fold(text), fold(other_text));
    return row;
  }
  row.passage = std::make_shared<std::string>(other_text);
  row.text_digest = digest_of(digest_bytes(other_text), row.text);
  row.place = digest_of(study.split.seed, fold(other_text));
  return row;
}

void read_returned_file(const config::Domain& settings, const config::Study& study,
                        const Returning& returning, Domain& returned) {
  std::vector<Row> rows = std::exchange(returned.rows, {});
  const auto keep = [&](Row row, auto /*other_cells*/) { rows.push_back(std::move(row)); };
  returned = DomainReader(settings, study, keep, &returning).add_file_to(std::move(returned));
  returned.rows = std::move(rows);
}

void refuse_unusable(const config::Domain& settings, const Tally& tally) {
  throw InputError(
      "{}: no usable rows in {}{}: of {}, {} have no text, {} no label or answer in the "
      "passage, and {} are left out by label_map or subset{}{}",
      settings.key(), settings.paths.front().string(),
      settings.paths.size() > 1 ? " or the other files" : "", with_commas(tally.read),
      with_commas(tally.no_text),
      with_commas(tally.no_label + tally.rejected + tally.ignored + tally.answers_lost),
      with_commas(tally.mapped_out + tally.other_subsets),
      tally.tied > 0 ? fmt::format("; {} are tied votes", with_commas(tally.tied)) : "",
      tally.odd_spans > 0 ? fmt::format("; {} have an invalid span (first {})",
                                        with_commas(tally.odd_spans), tally.first_odd_span)
                          : "");
}

}  // namespace domsweep::data
