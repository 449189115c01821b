#pragma once

#include "domsweep/data/corpus.hpp"
#include "domsweep/data/readers.hpp"

namespace domsweep::data {

/// Spells and maps a domain's labels, and counts what becomes of each. Throws InputError.
class LabelCounter {
 public:
  LabelCounter(const config::Domain& settings, Tally& tally);

  /// The row's label, or its tags. Empty if it is left out.
  std::string count(const fs::path& file, const RawRow& raw);

 private:
  std::string count_label(const fs::path& file, const RawRow& raw);
  std::string count_tags(const fs::path& file, const RawRow& raw);
  void count_use(const std::string& label, const fs::path& file, std::size_t line);

  const config::Domain& settings_;
  Tally& tally_;
  std::map<std::string, std::string> label_map_;
};

}  // namespace domsweep::data
