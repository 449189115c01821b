#include "jobs/planning/accounting.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "domsweep/core/model_advice.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/labels.hpp"

namespace domsweep::jobs {
namespace {

class Line {
 public:
  explicit Line(std::string start) : text_(std::move(start)) {}

  void operator()(std::size_t count, std::string_view what) {
    if (count > 0) text_ += fmt::format("; {} {}", with_commas(count), what);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

constexpr const char* returned_name = "Labelled since";
constexpr const char* test_name = "The test set";

std::string list_some(std::span<const std::string> items) {
  constexpr std::size_t most = 20;
  return fmt::format(
      "{}{}", fmt::join(items | std::views::take(most), ", "),
      items.size() > most ? fmt::format(" and {} more", with_commas(items.size() - most)) : "");
}

std::string account_for_layout(const std::string& name, const data::Tally::LayoutUse& use) {
  std::string line = fmt::format(
      "{}: read {}{} as {}", name, use.first_file,
      use.files > 1 ? " and " + count_of(use.files - 1, "more file") : "", use.layout.format);
  std::vector<std::string> fields;
  fields.reserve(use.layout.read.size());
  for (const data::Layout::Field& field : use.layout.read)
    fields.push_back(field.role + " from " + field.column);
  if (!fields.empty()) line += "; " + list_some(fields);
  if (!use.layout.unread.empty()) line += "; not read: " + list_some(use.layout.unread);
  return line;
}

using Spellings = std::map<std::string, std::map<std::string, std::size_t>>;  ///< By label.

void account_for_tally_files(const std::string& name, const std::string& key,
                             const data::Tally& tally, Spellings& spellings,
                             std::vector<std::string>& lines) {
  for (const data::Tally::LayoutUse& use : tally.layouts)
    lines.push_back(account_for_layout(name, use));
  for (const std::string& file : tally.files_not_read) {
    lines.push_back(fmt::format(
        "{}: {} is not read, because of its extension; if it has labels, save it as .csv or .xlsx",
        name, file));
  }
  for (const auto& [label, use] : tally.labels) {
    for (const auto& [written, rows] : use.spellings) spellings[label][written] += rows;
    if (use.spellings.empty() || !data::is_likely_blank(label)) continue;
    const std::string written = quote(use.spellings.begin()->first);
    lines.push_back(
        fmt::format("{}: {} is likely a blank, but counts as the label of {}; to leave them out, "
                    "set {}.label_map = {{ {} = \"\" }}",
                    name, written, count_of(use.rows, "row"), key, written));
  }
}

Line account_for_tally(const std::string& name, const data::Tally& tally, bool qa) {
  Line mention(fmt::format("{}: {} read", name, count_of(tally.read, "row")));
  mention(tally.files_passed_over, "of the folder's files passed over for their extensions");
  mention(tally.no_text, "left out with no text");

  mention(tally.no_label, qa ? "left out as unanswerable" : "left out with no label");
  mention(tally.empty_label_sets, "labelled as having none of the labels");
  mention(tally.rejected, "left out as rejected");
  mention(tally.ignored, "left out as ignored");
  mention(tally.other_subsets, "left out as belonging to other subsets");
  mention(tally.answers_lost, "left out as the passage lacks the answer");
  mention(tally.answers_moved, "with the answer's offset moved");
  mention(tally.odd_spans,
          fmt::format("left out for an invalid span (first {})", tally.first_odd_span));
  mention(tally.outvoted, "left out as outvoted");
  mention(tally.tied, "left out as the votes on the text are tied");
  mention(tally.texts_restored, "with the text restored by its id");
  mention(tally.texts_edited, "with the text edited, and used as it is now");
  mention(tally.texts_unchecked,
          "with the text changed, and used as it is now, since the original is gone");
  mention(tally.passage_held_back, "left out as the passage is held back for scoring");
  mention(tally.mapped_out, "left out by label_map");
  mention(tally.relabelled, "relabelled by label_map");
  mention(tally.converted, "with tags converted to BIO");
  mention(tally.shortlisted, "added to the pool's random sample as most like the labelled rows");
  mention(tally.unused, "not used, as the splits and the pool are full");
  mention(tally.offered_already, "left out as the pool has the text already");
  mention(tally.labelled_already, "left out as the text has a label already");
  return mention;
}

std::string account_for_domain(const Materials& materials, std::size_t index) {
  const data::Domain& domain = materials.corpus.domains[index];
  Line mention = account_for_tally(domain.name, domain.tally, materials.study.task.of_questions());
  mention(materials.task_lengths[index].split_rows, "in several windows");
  mention(materials.task_lengths[index].truncated_rows,
          "truncated to " + materials.problem->describe_truncation());
  if (const auto& model = materials.models.sentence)
    mention(materials.sentence_lengths[index].truncated_rows,
            fmt::format("truncated to {} tokens for embedding", model->max_length));
  return mention.text();
}

std::string account_for_target(const Materials& materials, const Target& target) {
  std::string line =
      fmt::format("{} as the target: {} test, {} dev, {} train, {}a pool of {}", target.name,
                  with_commas(target.test.size()), with_commas(target.dev.size()),
                  with_commas(target.labelled.size()),
                  target.model_selection.size() > 0
                      ? with_commas(target.model_selection.size()) + " for model selection, "
                      : "",
                  with_commas(target.pool_size()));
  const data::Domain& own = materials.corpus.domains[target.train.domain];
  std::size_t labelled_since = 0;
  std::vector<std::string> shared;
  for (const RowSet& source : target.sources) {
    const data::Domain& domain = materials.corpus.domains[source.domain];
    const auto has_come_back = [&](data::RowIndex row) {
      return !own.returned.empty() && own.returned_identities.contains(domain.rows[row].identity());
    };
    const std::size_t returned = std::ranges::count_if(domain.pool, has_come_back);
    labelled_since += returned;
    const std::size_t left_out = domain.pool.size() - source.size() - returned;
    if (left_out > 0) shared.push_back(fmt::format("{} of {}", with_commas(left_out), domain.name));
  }
  if (labelled_since > 0)
    line += fmt::format(", without the {} that you have labelled", with_commas(labelled_since));
  if (!shared.empty())
    line +=
        fmt::format("; not offered, as the target has the same text: {}", fmt::join(shared, ", "));
  return line;
}

}  // namespace

double gold_score(const Materials& materials, const data::Domain& domain) {
  double total = 0;
  for (const RowList& rows : in_chunks(domain)) {
    const auto encoded = materials.problem->encode(inputs_of(rows));
    Matrix perfect{.columns = static_cast<std::size_t>(materials.task_model.network()->columns())};
    for (const auto& target : encoded->gold_targets(rows))
      perfect.values.insert(perfect.values.end(), target.begin(), target.end());
    total += materials.score(rows, encoded->predict(perfect)) * static_cast<double>(rows.size());
  }
  return total / static_cast<double>(domain.rows.size());
}

std::vector<std::string> account_for_files(const data::Corpus& corpus) {
  std::vector<std::string> lines;
  Spellings spellings;
  for (const data::Domain& domain : corpus.domains)
    account_for_tally_files(domain.name, domain.key, domain.tally, spellings, lines);
  account_for_tally_files(returned_name, "select.labelled", corpus.returned, spellings, lines);
  std::map<double, std::vector<std::string>> by_number;
  for (const std::string& label : corpus.labels) {
    if (const auto number = data::label_number(label)) by_number[*number].push_back(quote(label));
  }
  for (const auto& [number, labels] : by_number) {
    if (labels.size() < 2) continue;
    lines.push_back(fmt::format("Kept apart, though alike as numbers: {}. label_map can merge them",
                                list_some(labels)));
  }
  account_for_tally_files(test_name, "select.test", corpus.test, spellings, lines);
  for (const auto& [label, ways] : spellings) {
    if (ways.size() < 2) continue;
    std::vector<std::string> counted;
    for (const auto& [written, rows] : ways)
      counted.push_back(fmt::format("{} ({})", quote(written), count_of(rows, "row")));
    lines.push_back(
        fmt::format("Merged into one label: {}. To keep them apart, list all labels in `labels`",
                    list_some(counted)));
  }
  return lines;
}

std::vector<std::string> account_for_rows(const Materials& materials) {
  std::vector<std::string> lines = account_for_files(materials.corpus);
  std::ranges::move(account_for_counts(materials), std::back_inserter(lines));
  return lines;
}

std::vector<std::string> account_for_counts(const Materials& materials) {
  std::vector<std::string> lines;
  lines.reserve(materials.corpus.domains.size() + materials.targets.size());
  for (std::size_t domain = 0; domain < materials.corpus.domains.size(); ++domain) {
    // A start from nothing has an empty target.
    if (materials.corpus.domains[domain].tally.read > 0)
      lines.push_back(account_for_domain(materials, domain));
  }
  if (const data::Tally& returned = materials.corpus.returned; returned.read > 0)
    lines.push_back(
        account_for_tally(returned_name, returned, materials.study.task.of_questions()).text());
  if (const data::Corpus& corpus = materials.corpus; corpus.new_labels > 0) {
    std::vector<std::string> counted;
    for (std::size_t number = corpus.labels.size() - corpus.new_labels;
         number < corpus.labels.size(); ++number) {
      counted.push_back(
          fmt::format("{} ({})", quote(corpus.spellings[number]),
                      count_of(corpus.returned.labels.at(corpus.labels[number]).rows, "row")));
    }
    lines.push_back(fmt::format("New classes: {}", fmt::join(counted, ", ")));
  }
  if (const data::Tally& test = materials.corpus.test; test.read > 0)
    lines.push_back(account_for_tally(test_name, test, materials.study.task.of_questions()).text());
  if (const auto& small = materials.models.task.small; small && !small->vectors.ids.empty()) {
    lines.push_back(fmt::format("model.word_vectors has {} of {}; the others start at random",
                                with_commas(small->vectors.ids.size()),
                                count_of(small->config.vocabulary - 1, "word")));
  }
  if (const config::Study& study = materials.study;
      study.select.multilingual == true &&
      (study.model.name == multilingual_encoder ||
       (materials.models.sentence && study.embedding.name == multilingual_encoder))) {
    lines.push_back(
        fmt::format("The texts are taken to be mostly not in English, so the default encoder is "
                    "{}. For an English one, set select.multilingual = false",
                    multilingual_encoder));
  }
  for (const Target& target : materials.targets)
    lines.push_back(account_for_target(materials, target));
  return lines;
}

}  // namespace domsweep::jobs
