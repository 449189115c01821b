#include "jobs/inputs/keyed_rows.hpp"

#include <algorithm>

namespace domsweep::jobs {
namespace {

template <class Source>
std::vector<std::size_t> sizes_of(const std::vector<Source>& sources) {
  std::vector<std::size_t> sizes(sources.size());
  std::ranges::transform(sources, sizes.begin(), &Source::size);
  return sizes;
}

}  // namespace

std::vector<std::int64_t> classes_of(const RowList& rows) {
  std::vector<std::int64_t> classes(rows.size());
  std::ranges::transform(rows, classes.begin(), &data::Row::class_number);
  return classes;
}

std::vector<std::int64_t> Texts::ids() const {
  std::vector<std::int64_t> ids(size());
  std::ranges::transform(*rows_, ids.begin(), &data::Row::id);
  return ids;
}

std::size_t Texts::first_half_size() const {
  std::size_t middle = (size() + 1) / 2;
  while (middle < size() && (*this)[middle].has_text_of((*this)[middle - 1])) ++middle;
  return middle;
}

LabelledRows::LabelledRows(RowList rows) {
  Hasher texts;
  Hasher labels;
  for (const data::Row* row : rows) {
    texts.add(row->text_digest);
    labels.add(row->passage ? digest_of(row->answers, row->answer.begin, row->answer.end)
                            : digest_of(row->class_number));
    if (!row->tags.empty()) labels.add(row->tags);
    if (!row->classes.empty()) labels.add(row->classes);
  }
  texts_.rows_ = std::make_shared<const RowList>(std::move(rows));
  texts_.key_ = texts.digest();
  key_ = digest_of(texts_.key_, labels.digest());
}

std::vector<std::size_t> source_sizes(const Pool& pool) { return sizes_of(pool); }

std::vector<Input> inputs_of(const Pool& pool) {
  std::vector<Input> all;
  for (const Texts& source : pool) std::ranges::copy(source.inputs(), std::back_inserter(all));
  return all;
}

std::vector<Pick> picks_at(std::span<const std::size_t> rows,
                           std::span<const std::size_t> source_sizes) {
  std::vector<Pick> picks;
  for (const std::size_t row : rows) {
    Pick& pick = picks.emplace_back(0, row);
    while (pick.position >= source_sizes[pick.source]) pick.position -= source_sizes[pick.source++];
  }
  return picks;
}

LabelledPool::LabelledPool(std::vector<LabelledRows> sources)
    : sources_(std::make_shared<const std::vector<LabelledRows>>(std::move(sources))) {
  Hasher hasher;
  for (const LabelledRows& source : *sources_) hasher.add(source.key());
  key_ = hasher.digest();
}

std::vector<std::size_t> LabelledPool::source_sizes() const { return sizes_of(*sources_); }

RowList LabelledPool::all() const {
  RowList rows;
  for (const LabelledRows& source : *sources_)
    std::ranges::copy(source.list(), std::back_inserter(rows));
  return rows;
}

RowList LabelledPool::at(std::span<const Pick> picks) const {
  RowList rows;
  for (const Pick& pick : picks) rows.push_back((*sources_)[pick.source].list()[pick.position]);
  return rows;
}

}  // namespace domsweep::jobs
