#include "select_section.hpp"

#include <algorithm>

#include "domain_section.hpp"
#include "train_section.hpp"

namespace domsweep::config {
namespace {

double read_holdout(Section& section, const Study& study, const Catalog::Task& catalog) {
  const bool method_needs_dev =
      std::ranges::any_of(study.select.method.leaves(), [&](const std::string& leaf) {
        return std::ranges::count(catalog.methods_that_need_dev, leaf) > 0;
      });
  const bool is_cross_validated =
      study.train.recipe == Recipe::automatic && study.task.has_one_class_a_row();
  const bool has_other_score = is_cross_validated || study.select.test;
  const bool needs_dev = method_needs_dev || study.train.settings.size() > 1 || !has_other_score;
  return section.share("holdout", needs_dev ? 0.2 : 0);
}

}  // namespace

Select read_select(Section& root, const Names& domains, const Study& study,
                   const Catalog& catalog) {
  if (root.find("select") == nullptr && !study.takes_returned_labels) return {};
  Section section = root.section(
      "select", {"target", "method", "budget", "holdout", "labelled", "test", "new_labels",
                 "acquisition_model", "suggestions", "retrain", "multilingual", "shortlist"});
  if (study.task.of_images()) root.fail("task", "`select` and `train` are for texts");
  if (section.find("target") == nullptr)
    section.fail("target",
                 "is missing; name the domain that has your labels, or give \"\" if you have none");
  const Catalog::Task& task = catalog.tasks.at(study.task.name);
  const bool has_target = section.optional<std::string>("target") != "";
  Select select{
      .written = true,
      .target = has_target ? index_of(section.choice("target", domains), domains) : domains.size(),
      .method = read_methods(section, "method", {section.value("method", task.select_method)},
                             task.methods)
                    .front(),
      .budget = section.positive("budget", 500)};
  constexpr std::size_t usual_shortlist = 5000;
  const bool is_pool_given = root.section("split", {}).find("pool") != nullptr;
  select.shortlist = section.value<std::size_t>("shortlist", is_pool_given ? 0 : usual_shortlist);
  select.multilingual = section.optional<bool>("multilingual");
  select.new_labels = section.scalars("new_labels");
  select.labelled.task = study.task;
  if (section.find("labelled") != nullptr)
    select.labelled =
        read_domain(section, "labelled", study.folder, study.task, catalog, Labels::returned);
  select.labelled.labels = Labels::returned;
  if (section.find("test") != nullptr) {
    select.test = read_domain(section, "test", study.folder, study.task, catalog);
    select.test->section = "select";
  }
  return select;
}

void read_select_training(Section& root, Study& study, const Catalog::Task& catalog, Use use,
                          bool has_usual_model) {
  Section section = root.section("select", {});
  Select& select = study.select;
  const bool is_auto = select.is_auto = use == Use::selection && asks_for_auto(root, use);
  const bool is_holdout_given = section.find("holdout") != nullptr;
  select.holdout = read_holdout(section, study, catalog);
  select.retrains = section.value(
      "retrain", is_auto && !is_holdout_given && study.split.target_train == all_the_rest);
  select.suggests = section.value("suggestions", is_auto);

  Names models{"fine-tuned"};
  if (study.task.has_one_class_a_row())
    models.insert(is_auto && has_usual_model ? models.begin() : models.end(), "probe");
  select.by_probe = section.choice("acquisition_model", models) == "probe" && use == Use::selection;
}

}  // namespace domsweep::config
