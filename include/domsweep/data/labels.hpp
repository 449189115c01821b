#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

inline constexpr std::size_t max_labels = 1000;

/// One spelling for each label: 5, 5.0, "5,0" and __label__5 are "5", and "Good " is "good".
/// Codes such as 01 and 1, or 1.1 and 1.10, stay apart. A parse as in TOPv2 stands for its
/// outermost intent.
std::string canonical_label(std::string_view written);

/// What a label was written as. Of a parse, that is its intent alone.
std::string_view label_as_written(std::string_view cell);

/// The labels that a config lists. Two spellings of one label stay apart if both are listed.
class ListedLabels {
 public:
  explicit ListedLabels(std::span<const std::string> listed);

  /// As canonical_label, but for the spellings that stay apart.
  std::string spell(std::string_view written) const;
  const std::set<std::string>& all() const { return all_; }

 private:
  std::set<std::string, std::less<>> apart_;
  std::set<std::string> all_;
};

/// Such as R's NA and Python's nan.
bool is_likely_blank(std::string_view label);

std::optional<double> label_number(std::string_view label);

/// Throws InputError if the domain has a label that is not in `labels`.
void require_among(const Domain& domain, std::span<const std::string> labels);

/// The labels of all domains, in the files' own class order if they have one, or else sorted with
/// numbers first. Throws InputError for a label that the study does not list or, if it lists none,
/// for domains that seem to use different label sets.
std::vector<std::string> settle_labels(std::span<const Domain> domains, const config::Study& study);

/// Each class's spelling: as the config lists it, or else as its label_map writes it, or else as
/// the domain's rows most often do.
std::vector<std::string> spell_labels(std::span<const std::string> labels, const Domain& domain,
                                      const config::Domain& settings,
                                      std::span<const std::string> listed);

}  // namespace domsweep::data
