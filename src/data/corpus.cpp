#include "domsweep/data/corpus.hpp"

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/readers.hpp"
#include "domsweep/data/splits.hpp"

namespace domsweep::data {
namespace {

class DomainReader {
 public:
  DomainReader(const config::Domain& settings, std::size_t split_seed)
      : settings_(settings), split_seed_(split_seed), domain_{.name = settings.name} {
    for (const auto& [from, to] : settings.label_map) {
      const std::string mapped = canonical_label(to);
      if (label_map_.emplace(canonical_label(from), mapped).first->second != mapped) {
        throw InputError("domains.{}.label_map maps {} in two ways", settings.name, quote(from));
      }
    }
  }

  Domain read() && {
    Tally& tally = domain_.tally;
    for (const fs::path& path : settings_.paths) {
      const std::size_t before = tally.read;
      read_rows(path, settings_, [&](const RawRow& row) { add(path, row); });
      if (tally.read == before) throw InputError("{}: the file has no rows", path.string());
    }
    if (domain_.rows.empty()) {
      throw InputError(
          "domains.{}: no usable rows: of {}, {} have no text, {} no label, and {} are "
          "left out by label_map",
          domain_.name, with_commas(tally.read), with_commas(tally.no_text),
          with_commas(tally.no_label), with_commas(tally.mapped_out));
    }
    std::ranges::sort(word_counts_);
    tally.median_words = word_counts_[word_counts_.size() / 2];
    tally.most_words = word_counts_.back();
    return std::move(domain_);
  }

 private:
  void add(const fs::path& path, const RawRow& raw) {
    throw_if_stop_requested();
    const std::string file = raw.member.empty() ? path.native() : (path / raw.member).native();
    const auto where = [&] { return fmt::format("{}:{}", file, raw.line); };
    if (raw.text.size() > max_record_bytes) {
      throw InputError("{}: the text is over {} MiB, the limit for one record", where(),
                       max_record_bytes >> 20);
    }
    Tally& tally = domain_.tally;
    ++tally.read;
    const std::string folded = fold(raw.text);
    const std::string written = canonical_label(raw.label);
    if (folded.empty() || written.empty()) {
      ++(folded.empty() ? tally.no_text : tally.no_label);
      return;
    }
    if (!label_map_.empty() && !label_map_.contains(written)) {
      throw InputError(
          "{}: the label {} is not in domains.{}.label_map; map it to a label, or to "
          "\"\" to leave such rows out",
          where(), quote(written), domain_.name);
    }
    const std::string& label = label_map_.empty() ? written : label_map_.at(written);
    if (label.empty()) {
      ++tally.mapped_out;
      return;
    }
    if (label != written) ++tally.relabelled;
    if (tally.labels[label].rows++ == 0) tally.labels[label].first_seen = where();
    if (tally.labels.size() > max_labels) {
      throw InputError("{}: over {} different labels; is domains.{}.label the right column?",
                       where(), with_commas(max_labels), domain_.name);
    }

    if (domain_.files.empty() || domain_.files.back() != file) domain_.files.push_back(file);
    word_counts_.push_back(1 + std::ranges::count(folded, ' '));
    domain_.rows.push_back({.text = std::string(trim(raw.text)),
                            .label = label,
                            .text_digest = digest_bytes(trim(raw.text)),
                            .place = digest_of(split_seed_, folded),
                            .file = static_cast<std::uint32_t>(domain_.files.size() - 1),
                            .line = raw.line});
  }

  const config::Domain& settings_;
  std::size_t split_seed_;
  std::map<std::string, std::string> label_map_;
  std::vector<std::size_t> word_counts_;
  Domain domain_;
};

}  // namespace

bool Domain::has_text_of(const Row& row) const {
  return std::ranges::binary_search(places, row.place);
}

std::int64_t Corpus::class_of(const Row& row) const {
  return std::ranges::find(labels, row.label) - labels.begin();
}

Corpus load_corpus(const config::Study& study) {
  Corpus corpus;
  for (const config::Domain& settings : study.domains) {
    corpus.domains.push_back(DomainReader(settings, study.split.seed).read());
    order_and_split(corpus.domains.back(), study.split);
  }
  corpus.labels = settle_labels(corpus.domains, study.labels);
  return corpus;
}

}  // namespace domsweep::data
