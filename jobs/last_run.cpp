#include "jobs/last_run.hpp"

#include "jobs/load.hpp"
#include "jobs/outputs/provenance.hpp"
#include "jobs/run.hpp"

namespace domsweep::jobs {

void reduce_last_run(const Output& output, const Job& job,
                     const std::function<void(const Materials&, Reduction)>& take) {
  const auto start = output.logs().find(job.name + "-start");
  if (!start) throw InputError("{} has no record of a {}", output.folder().string(), job.name);
  const auto noted = [&](const char* name) { return store::field<std::string>(*start, name); };
  const config::Document source{
      .text = noted("config"), .name = "the config of the " + job.name, .folder = noted("folder")};
  const nn::Device device{.name = noted("device"), .arithmetic = noted("precision")};
  for (const config::Study& study : load_variants(job, source, {}, output)) {
    const auto materials = load_materials(job, study, Weights::fetch, {device});
    const auto plan = job.plan(*materials);
    plan->catch_up(output.store());
    take(*materials, with_provenance(plan->reduce(output.store()), *materials));
  }
}

}  // namespace domsweep::jobs
