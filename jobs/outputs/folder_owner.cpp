#include "jobs/outputs/folder_owner.hpp"

#include <set>

#include "domsweep/data/earlier_target.hpp"
#include "jobs/outputs/provenance.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::string_view claim_prefix = "target-";

/// The first domain with rows in these splits.
std::optional<config::EarlierTarget> domain_with(const std::vector<const char*>& splits,
                                                 const store::Record& results,
                                                 const std::string& prefix) {
  if (!results.contains(prefix + "domains")) return std::nullopt;
  for (const std::string& domain :
       store::field<std::vector<std::string>>(results, (prefix + "domains").c_str())) {
    const std::string group = fmt::format("{}examples/{}/", prefix, store::escape_name(domain));
    if (!results.contains(group + splits.front())) continue;
    const auto numbers = [&](const char* name) -> const store::Integers& {
      return store::field<store::Integers>(results, (group + name).c_str());
    };
    const auto& files = store::field<std::vector<std::string>>(results, (group + "files").c_str());
    config::EarlierTarget target;
    std::set<std::string> used;
    for (const char* split : splits) {
      for (const std::int64_t row : numbers(split)) {
        target.ids.push_back(numbers("id").at(row));
        used.insert(files.at(numbers("file").at(row)));
      }
    }
    if (target.ids.empty()) continue;  // A source, whose splits are empty.
    target.files.assign(used.begin(), used.end());
    return target;
  }
  return std::nullopt;
}

/// The target's rows, without those labelled since. If it began with none, the first source's pool
/// stands in.
std::optional<config::EarlierTarget> target_in(const store::Record& results,
                                               const std::string& prefix) {
  const auto split = domain_with({"train", "dev", "test"}, results, prefix);
  return split ? split : domain_with({"pool"}, results, prefix);
}

}  // namespace

std::vector<config::EarlierTarget> earlier_targets(const Output& output) {
  const store::Record results = output.published();
  std::vector<config::EarlierTarget> targets;
  for (const char* job : {"select/", "train/"}) {
    if (auto target = target_in(results, job)) targets.push_back(std::move(*target));
  }
  return targets;
}

// Each run writes its claim before it reads the others', so of two runs at least one sees the
// other. That needs no lock.
void claim_folder(const Output& output, const Materials& materials) {
  const config::Study& study = materials.study;
  if (!study.takes_returned_labels || !study.select.earlier_targets.empty()) return;
  const store::Record claim = with_provenance(Reduction(), materials).details;
  const config::EarlierTarget own = target_in(claim, "").value_or(config::EarlierTarget());
  const std::string own_name = std::string(claim_prefix) + digest_of(own.files, own.ids).hex();
  const store::Store claims = output.logs();
  claims.write(own_name, claim);

  const bool is_given = !study.domains[study.select.target].paths.empty();
  const data::Domain& target = materials.corpus.domains[is_given ? study.select.target : 0];
  config::Select select = study.select;
  for (const std::string& name : claims.names_starting(claim_prefix)) {
    const auto other = target_in(claims.find(name).value_or(store::Record()), "");
    if (!other || name == own_name) continue;
    select.earlier_targets = {*other};
    try {
      data::require_same_target(select, target);
    } catch (const InputError&) {
      claims.remove(own_name);
      throw;
    }
  }
}

}  // namespace domsweep::jobs
