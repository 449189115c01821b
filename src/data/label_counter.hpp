#pragma once

#include "domsweep/data/corpus.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/readers.hpp"

namespace domsweep::data {

/// Spells and maps a domain's labels, and counts what becomes of each. Throws InputError.
class LabelCounter {
 public:
  /// `listed` are the config's labels. Spans become tags like the `known` ones, if there are any.
  LabelCounter(const config::Domain& settings, std::span<const std::string> listed,
               std::span<const std::string> known, Tally& tally);

  /// The row's label, or its tags. Empty if it is left out.
  std::string count(const fs::path& file, const RawRow& raw);

  /// Undoes `count` for a row that lost a vote.
  void take_back(const std::string& label);

  /// After the last row. Throws InputError if any had several labels, as a list or as "a#b", and
  /// may have only one; or if one row's label was split in another row.
  void refuse_several_labels() const;

 private:
  bool is_declared(const std::string& label) const;

  std::string count_label(const fs::path& file, const RawRow& raw);
  std::vector<std::string> labels_written_in(const fs::path& file, const RawRow& raw);
  std::string count_label_set(const fs::path& file, const RawRow& raw);
  std::optional<std::vector<std::string>> read_or_count_odd(const fs::path& file,
                                                            const RawRow& raw);
  std::string count_tags(const fs::path& file, const RawRow& raw);
  Tally::LabelUse& count_use(const std::string& label, const fs::path& file, std::size_t line);

  const config::Domain& settings_;
  Tally& tally_;
  ListedLabels listed_;
  std::span<const std::string> known_;
  std::map<std::string, std::string> label_map_;
  /// Whether every label must be in label_map. Not so if the map only leaves rows out.
  bool map_covers_all_ = false;
  Tally::LabelUse lists_;                           ///< Rows with a list of several labels.
  std::map<std::string, std::string> split_cells_;  ///< With where each was first seen.
};

}  // namespace domsweep::data
