#include "jobs/analyses/mixtures.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "domsweep/core/wording.hpp"
#include "domsweep/stats/calibration.hpp"
#include "domsweep/stats/summaries.hpp"
#include "jobs/analyses/phrases.hpp"

namespace domsweep::jobs {
namespace {

using stats::Interval;

constexpr std::size_t mixtures_shown = 3;

/// Over the seeds, and over the parts of the test set, which is a sample too.
Interval test_interval(const MixtureScores& own, const MixtureScores* baseline = nullptr,
                       std::size_t comparisons = 1, double grain = 0) {
  std::vector<stats::Observation> observations;
  for (std::size_t seed = 0; seed < own.by_seed.size(); ++seed) {
    const std::vector<double>& parts = own.by_seed[seed].test_parts;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const double base = baseline != nullptr ? baseline->by_seed[seed].test_parts[part] : 0;
      observations.push_back({seed, part, parts[part] - base});
    }
  }
  return stats::mean_interval(observations, comparisons, grain)
      .within(baseline != nullptr ? -100 : 0, 100);
}

Table::Cell count_collapsed(const MixtureScores& scores) {
  return whole(std::ranges::count(scores.by_seed, Verdict::Status::collapsed, &Verdict::status));
}

class TargetAnalysis {
 public:
  TargetAnalysis(const Materials& materials, const Target& target, const TargetSearch& search)
      : materials_(materials), target_(target), search_(search) {}

  void add_ranked(Table& table) const {
    std::size_t rank = 0;
    for (const MixtureScores& each : search_.ranked) {
      Table::Row row{target_.name, whole(++rank), title(each), each.mean().dev, each.mean().test};
      std::ranges::copy(counts_by_domain(target_, each.mixture), std::back_inserter(row));
      table.add_rounded(row);
    }
  }

  void add_pick(Table& table) const {
    if (!search_.pick) return;
    Table::Row row{target_.name, describe_mixture(materials_, target_, *search_.pick)};
    std::ranges::copy(counts_by_domain(target_, *search_.pick), std::back_inserter(row));
    table.add(row);
  }

  /// Mixtures that differ only in which source gives the last increment are compared.
  void add_marginal_values(Table& table) const {
    const std::size_t sources = target_.sources.size();
    std::map<Mixture, std::map<std::size_t, const MixtureScores*>> extensions;
    for (const MixtureScores& each : search_.ranked) {
      for (std::size_t source = 0; source < sources; ++source) {
        Mixture base = each.mixture;
        if (base[source] == 0) continue;
        base[source] -= study().search.increment;
        extensions[base][source] = &each;
      }
    }
    std::erase_if(extensions, [&](const auto& entry) { return entry.second.size() < sources; });
    if (extensions.empty() || sources < 2) return;

    std::vector<std::vector<stats::Observation>> leads(sources);
    for (const auto& rivals : extensions | std::views::values) {
      for (std::size_t seed = 0; seed < study().seeds.size(); ++seed) {
        std::vector<double> scores;
        for (const auto& [source, each] : rivals) scores.push_back(each->by_seed[seed].test);
        const double mean = stats::mean(scores);
        for (std::size_t source = 0; source < sources; ++source)
          leads[source].push_back({0, seed, scores[source] - mean});
      }
    }
    for (std::size_t source = 0; source < sources; ++source) {
      const Interval value =
          stats::mean_interval(leads[source], 1, materials_.score_grain()).within(-100, 100);
      table.add_rounded({target_.name, materials_.domain_name(target_.sources[source]), value.mean,
                         value.low, value.high});
    }
  }

  void add_finalists(Table& table) const {
    for (const MixtureScores& each : search_.finalists) {
      const Interval test = score_interval(each);
      const Interval lead = &each == &chosen() ? Interval{blank, blank, blank} : lead_over(each);
      table.add_rounded({target_.name, title(each), each.mean().dev, test.mean, test.low, test.high,
                         lead.mean, lead.low, lead.high, count_collapsed(each)});
    }
  }

  void add_chosen(Table& table) const {
    if (search_.finalists.empty()) return;
    std::vector<double> tests;
    tests.reserve(search_.ranked.size());
    for (const MixtureScores& each : search_.ranked) tests.push_back(each.mean().test);
    const Interval test = score_interval(chosen());
    const auto single = std::ranges::find_if(search_.finalists, &MixtureScores::has_one_source);
    const bool has_single = single != search_.finalists.end();
    table.add_rounded({target_.name, whole(study().search.budget), title(chosen()), test.mean,
                       test.low, test.high, std::ranges::max(tests), stats::mean(tests),
                       has_single ? title(*single) : "", has_single ? single->mean().test : blank,
                       count_collapsed(chosen()),
                       has_single ? count_collapsed(*single) : whole(0)});
  }

  std::string finding() const {
    if (search_.ranked.empty())
      return fmt::format("{}: no mixture has its scores yet.", target_.name);
    std::string text = fmt::format("{}: the best mixture on dev is {}", target_.name,
                                   title(search_.ranked.front()));
    if (search_.ranked.size() < search_.planned) {
      text += fmt::format(", among the {} of {} with scores", with_commas(search_.ranked.size()),
                          with_commas(search_.planned));
    }
    if (study().search.fast && search_.pick) {
      text = fmt::format("{}: from the dev scores of {}, the fast search picks {}", target_.name,
                         count_of(search_.ranked.size(), "mixture"),
                         describe_mixture(materials_, target_, *search_.pick));
    }
    if (search_.finalists.empty())
      return text +
             ". No winner: it has not been tried on fresh seeds, so its score is optimistic.";

    const Interval test = score_interval(chosen());
    text += fmt::format(". On {} it scores {:.2f} on test ({:.0f}% interval {:.2f} to {:.2f})",
                        count_of(chosen().by_seed.size(), "fresh seed"), test.mean,
                        100 * stats::confidence, test.low, test.high);
    const auto even = std::ranges::find(search_.finalists, even_split(), &MixtureScores::mixture);
    if (even != search_.finalists.begin())
      text += fmt::format(", {} against an even split", describe_gain(lead_over(*even)));
    return text + ". " + verdict();
  }

 private:
  const config::Study& study() const { return materials_.study; }
  const MixtureScores& chosen() const { return search_.finalists.front(); }
  Mixture even_split() const { return split_evenly(target_.sources.size(), study().search.budget); }

  std::string title(const MixtureScores& scores) const {
    return describe_mixture(materials_, target_, scores.mixture);
  }

  /// Falls back on Wilson's interval when there is no spread, as when every row is right.
  Interval score_interval(const MixtureScores& scores) const {
    const Interval found = test_interval(scores);
    if (found.low < found.high) return found;
    const Interval wilson = stats::share_interval(found.mean / 100, target_.test.size());
    return {found.mean, wilson.low, wilson.high};
  }

  Interval lead_over(const MixtureScores& other) const {
    return test_interval(chosen(), &other, search_.finalists.size() - 1, materials_.score_grain());
  }

  std::string verdict() const {
    if (search_.finalists.size() == 1) return "There is nothing to compare it with.";
    if (study().seeds.size() == 1)
      return "No winner: the search had one seed, so the order of its mixtures is partly luck.";
    for (const MixtureScores& other : search_.finalists | std::views::drop(1)) {
      const Interval lead = lead_over(other);
      if (lead.is_below_zero())
        return fmt::format("No winner: on those seeds, {} does better.", title(other));
      if (!lead.is_above_zero())
        return fmt::format("No winner: its difference from {} is within the noise.", title(other));
    }
    return "It is the winner: it beats the other finalists by more than the noise.";
  }

  const Materials& materials_;
  const Target& target_;
  const TargetSearch& search_;
};

}  // namespace

std::string summarize_mixtures(const Materials& materials, std::span<const TargetSearch> searches) {
  std::vector<std::vector<std::string>> rows{{"target", "mixture", "dev", "test"}};
  for (std::size_t index = 0; index < searches.size(); ++index) {
    const Target& target = materials.targets[index];
    const auto show = [&](const std::string& title, const Verdict& mean) {
      rows.push_back({target.name, title, show_score(mean, mean.dev), show_score(mean, mean.test)});
    };
    const auto& [planned, ranked, pick, finalists] = searches[index];
    for (const MixtureScores& each : ranked | std::views::take(mixtures_shown))
      show(describe_mixture(materials, target, each.mixture), each.mean());
    std::vector<Verdict> means(ranked.size());
    std::ranges::transform(ranked, means.begin(), &MixtureScores::mean);
    Verdict overall = over_seeds(means);
    overall.status = means.empty() ? Verdict::Status::missing : Verdict::Status::ok;
    const std::string of_all = means.size() < planned ? with_commas(means.size()) + " of " : "";
    show(fmt::format("(mean of {}{})", of_all, count_of(planned, "mixture")), overall);
  }
  return format_table(rows, 2);
}

void analyse_mixtures(const Materials& materials, std::span<const TargetSearch> searches,
                      Reduction& reduction) {
  std::vector<std::string> columns{"target", "rank", "mixture", "dev", "test"};
  std::ranges::copy(count_columns(materials.corpus), std::back_inserter(columns));
  Table ranked(columns);
  std::erase_if(columns, [](const std::string& name) {
    return name == "rank" || name == "dev" || name == "test";
  });
  Table picks(columns);
  Table marginal({"target", "source", "value", "low", "high"});
  Table finalists({"target", "mixture", "dev", "test", "low", "high", "lead", "lead_low",
                   "lead_high", "collapsed"});
  Table chosen({"target", "budget", "mixture", "test", "low", "high", "plain_maximum", "mean",
                "single", "single_test", "collapsed", "single_collapsed"});
  for (std::size_t index = 0; index < searches.size(); ++index) {
    const TargetAnalysis analysis(materials, materials.targets[index], searches[index]);
    analysis.add_ranked(ranked);
    analysis.add_pick(picks);
    analysis.add_marginal_values(marginal);
    analysis.add_finalists(finalists);
    analysis.add_chosen(chosen);
    reduction.findings.push_back(analysis.finding());
  }
  if (materials.study.search.fast) {
    reduction.caveats.emplace_back(
        "This was the fast search: means and maxima cover only the mixtures that it tried.");
  }

  Table in_print({"target", "optimal", "mean", "single", "method"});
  for (const Target& target : materials.targets) {
    Table::Row row{target.name};
    for (const char* column : {"optimal", "mean", "single", "method"})
      row.emplace_back(published(materials.study, column, target.name));
    if (!std::isnan(std::get<double>(row[1]))) in_print.add(row);
  }
  reduction.tables.insert({{"ranked", ranked},
                           {"picks", picks},
                           {"marginal", marginal},
                           {"finalists", finalists},
                           {"chosen", chosen},
                           {"published", in_print}});
}

std::string describe_mixture(const Materials& materials, const Target& target,
                             const Mixture& mixture) {
  std::vector<std::string> parts;
  for (std::size_t source = 0; source < mixture.size(); ++source) {
    if (mixture[source] == 0) continue;
    parts.push_back(fmt::format("{} {}", materials.domain_name(target.sources[source]),
                                with_commas(mixture[source])));
  }
  const bool is_even = parts.size() > 3 && parts.size() == mixture.size() &&
                       mixture == split_evenly(mixture.size(), materials.study.search.budget);
  return is_even ? "an even split" : fmt::to_string(fmt::join(parts, " + "));
}

}  // namespace domsweep::jobs
