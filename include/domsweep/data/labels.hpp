#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

inline constexpr std::size_t max_labels = 1000;

/// One spelling for each label: 5, 5.0, "5,0" and __label__5 are "5", and "Good " is "good".
/// A parse as in TOPv2 stands for its outermost intent.
std::string canonical_label(std::string_view written);

std::optional<double> label_number(std::string_view label);

/// Throws InputError if the domain has any other.
void require_among(const Domain& domain, std::span<const std::string> labels);

/// The labels of all domains, numbers first and in order. Throws InputError for a label that is
/// not among the study's or, if it lists none, for domains that seem to label in different ways.
std::vector<std::string> settle_labels(std::span<const Domain> domains, const config::Study& study);

}  // namespace domsweep::data
