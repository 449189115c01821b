#include "shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "class_likeness.hpp"
#include "domain_reader.hpp"
#include "label_sets.hpp"

namespace domsweep::data {
namespace {

struct Candidate {
  std::size_t domain;
  Row row;
};

/// The likeliest rows of one class so far, each text once.
class Leaders {
 public:
  explicit Leaders(std::size_t room) : room_(room) {}

  void offer(float likeness, std::size_t domain, const Row& row, std::span<const OtherCell> cells) {
    const std::pair key(likeness, row.place);
    if (likeness <= 0 || (rows_.size() == room_ && key < rows_.begin()->first)) return;
    const auto [kept, is_new] = rows_.try_emplace(key, domain, row);
    if (is_new) kept->second.row.other_cells.assign(cells.begin(), cells.end());
    if (rows_.size() > room_) rows_.erase(rows_.begin());
  }

  void move_to(std::map<Digest, Candidate>& by_place) {
    for (auto& [key, candidate] : rows_) by_place.try_emplace(key.second, std::move(candidate));
  }

 private:
  std::size_t room_;
  std::map<std::pair<float, Digest>, Candidate> rows_;
};

/// No dev or test row is among them.
std::vector<ClassLikeness::Rows> labelled_by_class(const Domain& target, bool of_label_sets) {
  std::map<std::string, ClassLikeness::Rows> by_label;
  for (const auto* indices : {&target.as_target->train, &target.returned}) {
    for (const RowIndex index : *indices) {
      const Row& row = target.rows[index];
      for (const std::string& label :
           of_label_sets ? labels_of_list(row.label) : std::vector{row.label})
        by_label[label].push_back(&row);
    }
  }
  std::vector<ClassLikeness::Rows> classes;
  classes.reserve(by_label.size());
  for (auto& [label, rows] : by_label) classes.push_back(std::move(rows));
  return classes;
}

/// The fewer labels a class has, the more room it gets.
std::vector<Leaders> share_out(std::size_t room, std::span<const ClassLikeness::Rows> classes) {
  double total = 0;
  for (const auto& rows : classes) total += 1 / static_cast<double>(rows.size());
  std::vector<Leaders> all;
  all.reserve(classes.size());
  for (const auto& rows : classes)
    all.emplace_back(
        std::ceil(static_cast<double>(room) / total / static_cast<double>(rows.size())));
  return all;
}

}  // namespace

void add_shortlist(const config::Study& study, Corpus& corpus) {
  const Domain& target = corpus.domains[study.select.target];
  std::vector<std::size_t> larger_than_sample;
  ClassLikeness::Rows sample;
  for (std::size_t index = 0; index < corpus.domains.size(); ++index) {
    const Domain& source = corpus.domains[index];
    if (&source == &target || source.tally.unused == 0) continue;
    larger_than_sample.push_back(index);
    for (const Row& row : source.rows) sample.push_back(&row);
  }
  if (sample.empty() || !target.as_target) return;
  const auto classes = labelled_by_class(target, study.task.of_label_sets());
  if (classes.empty()) return;

  const ClassLikeness likeness(classes, sample);
  std::vector<Leaders> leaders = share_out(study.select.shortlist, classes);
  for (const std::size_t index : larger_than_sample) {
    const Digest sampled_from = corpus.domains[index].rows.front().place;
    const auto consider = [&](const Row& row, std::span<const OtherCell> cells) {
      if (row.place >= sampled_from || target.has_text_of(row)) return;
      for (auto own = leaders.begin(); const float cosine : likeness.of(row))
        own++->offer(cosine, index, row, cells);
    };
    for_each_offered_row(study.domains[index == corpus.unlabelled ? study.select.target : index],
                         study, consider);
  }

  std::map<Digest, Candidate> by_place;
  for (Leaders& own : leaders) own.move_to(by_place);
  for (auto& [place, candidate] : by_place) {
    Domain& source = corpus.domains[candidate.domain];
    source.pool.push_back(static_cast<RowIndex>(source.rows.size()));
    source.rows.push_back(std::move(candidate.row));
    ++source.tally.shortlisted;
    --source.tally.unused;
  }
}

}  // namespace domsweep::data
