#include "jobs/inputs/imported.hpp"

#include <charconv>
#include <cmath>
#include <ranges>

#include "domsweep/core/ascii.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/every_row.hpp"
#include "domsweep/data/folding.hpp"

namespace domsweep::jobs {
namespace {

/// Other tools seldom give a text back with its case and spaces as they were.
Digest folded_texts(const Input& row) {
  const std::string& other = row.passage() != nullptr ? *row.passage() : row.second_text();
  return digest_of(data::fold(row.text()), data::fold(other));
}

void for_rows_with_text(const fs::path& file, const std::string& key, const config::Study& study,
                        const std::function<void(const data::Row&)>& visit) {
  const std::size_t dot = key.find('.');
  config::Domain table;
  table.section = key.substr(0, dot);
  table.name = key.substr(dot + 1);
  table.paths = {file};
  table.task = study.task;
  table.labels = config::Labels::ignored;
  table.common = study.domains.front().common;
  data::for_every_row(table, [&](const data::Row& row) {
    if (!row.text.empty()) visit(row);
  });
}

std::optional<std::string> cell_named(const data::Row& row, std::string_view column) {
  for (const data::OtherCell& cell : row.other_cells) {
    if (ascii_lower(cell.column) == column) return std::string(data::trim(cell.value));
  }
  return std::nullopt;
}

double number_in(const data::Row& row, std::string_view column, const std::string& file) {
  const std::string text = cell_named(row, column).value_or("");
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && !std::isnan(number))
    return number;
  throw InputError("{}:{}: found {} under {}, expected a number", file, row.line, quote(text),
                   column);
}

std::vector<float> vector_in(const data::Row& row, const std::string& file) {
  const Json list = Json::parse(cell_named(row, "embedding").value_or(""), nullptr, false);
  const auto is_finite = [](const Json& each) {
    return each.is_number() && std::isfinite(each.get<float>());
  };
  if (list.is_array() && !list.empty() && std::ranges::all_of(list, is_finite)) return list;
  throw InputError("{}:{}: expected a column named embedding, with a list such as [0.1, -0.2]",
                   file, row.line);
}

}  // namespace

ImportedRanking::ImportedRanking(std::string name, const config::Study& study)
    : name_(std::move(name)), file_(study.grid.rankings.at(name_)) {
  std::string column;
  for_rows_with_text(file_, "rankings." + name_, study, [&](const data::Row& row) {
    if (column.empty()) {
      column = cell_named(row, "rank") ? "rank" : "score";
      if (!cell_named(row, column))
        throw InputError("{}: expected a column named rank (lowest first) or score (highest first)",
                         file_);
      by_target_ = cell_named(row, "target").has_value();
      by_seed_ = cell_named(row, "seed").has_value();
    }
    const Scope scope(by_target_ ? cell_named(row, "target").value_or("") : "",
                      by_seed_ ? fmt::to_string(number_in(row, "seed", file_)) : "");
    const double score = number_in(row, column, file_) * (column == "rank" ? -1 : 1);
    double& best = scores_[scope].try_emplace(folded_texts(Input(&row)), score).first->second;
    best = std::max(best, score);
  });
}

// Scores are replaced by their ranks, since distinct doubles may round to the same float.
std::vector<float> ImportedRanking::scores(const Target& target, std::size_t seed) const {
  std::vector<float> places(target.pool_size(), unranked);
  const auto own = scores_.find(
      {by_target_ ? target.name : "", by_seed_ ? fmt::to_string(static_cast<double>(seed)) : ""});
  if (own == scores_.end()) return places;
  std::map<double, std::vector<std::size_t>> by_score;
  for (std::size_t row = 0; const Input& input : inputs_of(target.pool())) {
    if (const auto found = own->second.find(folded_texts(input)); found != own->second.end())
      by_score[found->second].push_back(row);
    ++row;
  }
  for (float place = unranked; const auto& rows : by_score | std::views::values) {
    ++place;
    for (const std::size_t row : rows) places[row] = place;
  }
  return places;
}

std::size_t ImportedRanking::count_ranked(const Target& target, std::size_t seed) const {
  return target.pool_size() - std::ranges::count(scores(target, seed), unranked);
}

void ImportedRanking::require_rows(const Target& target, std::size_t seed,
                                   std::size_t budget) const {
  const std::size_t ranked = count_ranked(target, seed);
  if (ranked >= budget) return;
  throw InputError(
      "rankings.{}: {} ranks {} of the pool for {}{}, and grid.budgets asks for {}. Rows are "
      "matched by their text{}",
      name_, file_, count_of(ranked, "row"), target.name,
      by_seed_ ? fmt::format(" and seed {}", seed) : "", with_commas(budget),
      by_target_ ? ", and by the domain's name in the column target" : "");
}

ImportedEmbeddings::ImportedEmbeddings(const config::Study& study, const data::Corpus& corpus,
                                       std::span<const Target> targets) {
  std::vector<RowRef> needed;
  for (std::size_t domain = 0; domain < corpus.domains.size(); ++domain) {
    for (const data::RowIndex row : corpus.domains[domain].pool) needed.push_back({domain, row});
  }
  for (const Target& target : targets)
    std::ranges::copy(target.train.refs(), std::back_inserter(needed));
  const auto place_of = [&](const RowRef& row) -> std::optional<std::size_t>& {
    return places_[folded_texts(Input(&row.in(corpus)))];
  };
  std::ranges::for_each(needed, place_of);

  const std::string& file = study.embedding.name;
  Hasher contents;
  for_rows_with_text(file, "embedding.name", study, [&](const data::Row& row) {
    const std::vector<float> vector = vector_in(row, file);
    if (vectors_.columns == 0) vectors_.columns = vector.size();
    if (vector.size() != vectors_.columns) {
      throw InputError("{}:{}: this embedding has {}, and the first has {}", file, row.line,
                       count_of(vector.size(), "number"), with_commas(vectors_.columns));
    }
    const Digest texts = folded_texts(Input(&row));
    contents.add(digest_of(texts, vector));
    if (const auto place = places_.find(texts); place != places_.end() && !place->second) {
      place->second = vectors_.rows();
      vectors_.append(vector);
    }
  });
  key_ = contents.digest();

  std::erase_if(needed, [&](const RowRef& row) { return place_of(row).has_value(); });
  if (needed.empty()) return;
  const data::Row& first = needed.front().in(corpus);
  throw InputError(
      "{} has no embedding for {}, such as {}:{}, {}", file, count_of(needed.size(), "row"),
      corpus.domains[needed.front().domain].files[first.file], first.line, quote(first.text));
}

Matrix ImportedEmbeddings::of(std::span<const Input> rows) const {
  Matrix found;
  for (const Input& row : rows) found.append(vectors_.row(places_.at(folded_texts(row)).value()));
  return found;
}

}  // namespace domsweep::jobs
