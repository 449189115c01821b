#include "jobs/outputs/variants.hpp"

#include <algorithm>

#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {
namespace {

Table::Cell cell_of(const config::Variant::Axis& axis) {
  return std::visit([](const auto& value) { return Table::Cell(value); }, axis.value);
}

std::string variant_group(std::size_t number) { return fmt::format("variants/{}/", number); }

}  // namespace

Table axes_of(const config::Variant& variant) {
  std::vector<std::string> columns;
  Table::Row row;
  for (const config::Variant::Axis& axis : variant.axes) {
    if (!axis.is_listed) continue;
    columns.push_back(axis.column);
    row.push_back(cell_of(axis));
  }
  Table table(columns);
  table.add(row);
  return table;
}

void JoinedVariants::add(const config::Study& study, Reduction own) {
  if (!study.variant.is_listed()) {
    all_ = std::move(own);
    return;
  }
  const Table axes = axes_of(study.variant);
  all_.rows.append(axes, own.rows);
  for (const auto& [name, table] : own.tables) all_.tables[name].append(axes, table);
  trials_.append(axes, Table::from(own.details, "trials"));

  const std::string title = study.variant.title();
  const auto with_title = [&](const std::string& text) {
    return fmt::format("[{}] {}", title, text);
  };
  all_.summary += with_title(own.summary) + '\n';
  std::ranges::transform(own.findings, std::back_inserter(all_.findings), with_title);
  std::ranges::transform(own.caveats, std::back_inserter(all_.caveats), with_title);
  for (const sweep::Failure& each : own.diverged)
    all_.diverged.push_back({with_title(each.task), each.message});

  all_.details.insert({{"config", study.whole_config()}, {"device", own.details.at("device")}});
  axes.add_to(own.details, "axes");
  for (auto& [name, value] : to_part(study, own))
    all_.details[variant_group(count_) + name] = std::move(value);
  ++count_;
}

Reduction JoinedVariants::finish() && {
  if (count_ > 0) trials_.add_to(all_.details, "trials");
  return std::move(all_);
}

std::vector<std::string> variant_groups(const store::Record& results, const std::string& job) {
  std::vector<std::string> groups;
  for (std::string next;
       results.contains((next = job + '/' + variant_group(groups.size())) + "config");)
    groups.push_back(next);
  return groups.empty() ? std::vector{job + '/'} : groups;
}

std::optional<std::string> group_of(const config::Variant& variant, const store::Record& results,
                                    const std::string& job) {
  for (const std::string& group : variant_groups(results, job)) {
    const Table axes = Table::from(results, group + "axes");
    const auto agrees = [&](const config::Variant::Axis& axis) {
      return std::ranges::count(axes.columns(), axis.column) == 0 ||
             axes.cell(axes.rows().front(), axis.column) == cell_of(axis);
    };
    if (std::ranges::all_of(variant.axes, agrees)) return group;
  }
  return std::nullopt;
}

}  // namespace domsweep::jobs
