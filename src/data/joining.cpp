#include "joining.hpp"

#include <algorithm>

#include "ballots.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::data {
namespace {

std::string shown_label(const Row& row) {
  if (!row.passage) return quote(row.label);
  return fmt::format("{} at character {}", quote(row.answer.of(*row.passage)),
                     count_characters(std::string_view(*row.passage).substr(0, row.answer.begin)));
}

[[noreturn]] void refuse_two_labels(const Domain& first_domain, const Row& first,
                                    const Domain& returned, const Row& second) {
  throw InputError(
      "{} labels {} as {}, but {} as {}; correct or delete one of them{}",
      first_domain.location_of(first), quote(second.text), shown_label(first),
      returned.location_of(second), shown_label(second),
      &first_domain == &returned
          ? ". For a vote, put all labellers' rows in one file, with a column `annotator`"
          : "");
}

/// A target's question may have several answers that count as right.
bool agrees_with_target(const Row& own, const Row& row) {
  return row.passage ? std::ranges::count(own.answers, row.answers.front()) > 0
                     : own.label == row.label;
}

std::set<Digest> places_held_back(const Domain& target) {
  std::set<Digest> places;
  if (!target.as_target) return places;
  for (const auto* split : {&target.as_target->dev, &target.as_target->test}) {
    for (const RowIndex row : *split) places.insert(target.rows[row].place);
  }
  return places;
}

}  // namespace

void join_target(Domain& returned, const SelectedTexts& texts, std::span<const Row> own_rows,
                 Domain& target) {
  if (returned.rows.empty()) return;
  std::multimap<Digest, const Row*> own;
  for (const Row& row : own_rows) own.emplace(row.identity(), &row);
  const std::set<Digest> held_back = places_held_back(target);

  std::map<Digest, Row> joining;  // By the text as it was selected.
  for (const Row& row : returned.rows) {
    const Row* original = texts.original_of_edit(returned.files[row.file], row.line);
    const Digest selected = (original != nullptr ? *original : row).identity();
    const auto [first, last] = own.equal_range(row.identity());
    for (const auto& [identity, own_row] : std::ranges::subrange(first, last)) {
      if (!agrees_with_target(*own_row, row)) refuse_two_labels(target, *own_row, returned, row);
    }
    target.returned_identities.insert({selected, row.identity()});
    if (first != last) {
      ++returned.tally.labelled_already;
    } else if (held_back.contains(row.place)) {
      ++returned.tally.passage_held_back;
    } else if (const auto [earlier, is_new] = joining.emplace(selected, row); !is_new) {
      if (!have_same_label(earlier->second, row))
        refuse_two_labels(returned, earlier->second, returned, row);
      if (original != nullptr) earlier->second = row;
      ++returned.tally.labelled_already;
    }
  }
  for (auto& [identity, row] : joining) {
    target.returned.push_back(static_cast<RowIndex>(target.rows.size()));
    row.file += static_cast<std::uint32_t>(target.files.size());
    target.rows.push_back(std::move(row));
  }
  target.files.insert(target.files.end(), returned.files.begin(), returned.files.end());
}

}  // namespace domsweep::data
