#include "jobs/outputs/provenance.hpp"

#include <numeric>

#include "jobs/outputs/mixture_or_method.hpp"

namespace domsweep::jobs {
namespace {

void add_examples(const data::Domain& domain, store::Record& record) {
  store::Integers ids;
  store::Integers files;
  store::Integers lines;
  for (const data::Row& row : domain.rows) {
    ids.push_back(row.id());
    files.push_back(row.file);
    lines.push_back(static_cast<std::int64_t>(row.line));
  }
  const std::string group = "examples/" + store::escape_name(domain.name);
  record.insert({{group + "/id", ids},
                 {group + "/file", files},
                 {group + "/line", lines},
                 {group + "/files", domain.files}});
  const auto add_split = [&](const char* name, const std::vector<data::RowIndex>& rows) {
    record[group + "/" + name] = store::Integers(rows.begin(), rows.end());
  };
  add_split("pool", domain.pool);
  if (!domain.as_target) return;
  add_split("train", domain.as_target->train);
  add_split("dev", domain.as_target->dev);
  add_split("test", domain.as_target->test);
  if (!domain.as_target->model_selection.empty())
    add_split("model_selection", domain.as_target->model_selection);
}

Table describe_inputs(const Materials& materials) {
  Table table({"kind", "name", "digest"});
  table.add({"model", materials.study.model.name, materials.models.task.digest().hex()});
  if (const auto& model = materials.models.sentence)
    table.add({"embedding", materials.study.embedding.name, model->digest().hex()});
  for (std::size_t index = 0; index < materials.corpus.domains.size(); ++index) {
    const data::Domain& domain = materials.corpus.domains[index];
    std::vector<data::RowIndex> all(domain.rows.size());
    std::iota(all.begin(), all.end(), 0);
    table.add({"domain", domain.name, RowSet(materials.corpus, index, std::move(all)).key().hex()});
  }
  return table;
}

}  // namespace

Reduction with_provenance(Reduction reduction, const Materials& materials) {
  store::Record& details = reduction.details;
  std::vector<std::string> domains;
  for (const data::Domain& domain : materials.corpus.domains) {
    domains.push_back(domain.name);
    add_examples(domain, details);
  }
  details.insert({{"labels", materials.corpus.labels},
                  {"domains", domains},
                  {"device", materials.compute.device.name}});
  details.merge(describe_conditions(materials));
  describe_inputs(materials).add_to(details, "inputs");
  return reduction;
}

}  // namespace domsweep::jobs
