#pragma once

#include "domsweep/config/study.hpp"
#include "jobs/outputs/reduction.hpp"

/// A study whose axes list several values is run once for each variant, into one set of tables.
namespace domsweep::jobs {

/// One row, with a column for each listed axis.
Table axes_of(const config::Variant& variant);

class JoinedVariants {
 public:
  void add(const config::Study& study, Reduction own);

  /// Each table has the axes as its first columns. A study that lists none stays as it is.
  Reduction finish() &&;

 private:
  Reduction all_;
  Table trials_;
  std::size_t count_ = 0;
};

/// Where each variant of a job stands in results.h5: "grid/", or "grid/variants/0/" and on.
std::vector<std::string> variant_groups(const store::Record& results, const std::string& job);

/// The group whose listed axes all match this variant.
std::optional<std::string> group_of(const config::Variant& variant, const store::Record& results,
                                    const std::string& job);

}  // namespace domsweep::jobs
