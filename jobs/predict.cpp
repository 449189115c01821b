// A saved model's answers for a file of any size. Nothing is stored, so this is no job of tasks.

#include "jobs/predict.hpp"

#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/every_row.hpp"
#include "domsweep/nn/tensor_names.hpp"
#include "jobs/gpu_setup.hpp"
#include "jobs/inputs/saved_head.hpp"
#include "jobs/load.hpp"
#include "jobs/outputs/own_columns.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::size_t rows_a_rank_at_once = 1024;

at::Tensor saved_weights(const Materials& materials) {
  const TextModel& files = materials.models.task;
  const nn::Layout layout =
      materials.task_model.network()->layout().as_saved([&](const std::string& name) {
        return nn::our_name(nn::transformers_name(name, files.config.architecture));
      });
  return files.initial_weights(layout, 0).to(materials.compute.device.place);
}

void require_writable(const fs::path& output, const config::Domain& input) {
  if (output.extension() != ".csv" && output.extension() != ".jsonl")
    throw InputError("--output is {}; give a name that ends in .csv or .jsonl", output.string());
  if (fs::exists(output) && fs::exists(input.paths.front()) &&
      fs::equivalent(output, input.paths.front()))
    throw InputError("--output is the input, {}; give another name", output.string());
}

class PredictionRun {
 public:
  /// Reads the input once through, so that a fault in it shows before any work is done.
  PredictionRun(const Site& site, const config::Domain& input, bool needs_pairs)
      : world_(site.world), input_(input) {
    data::for_every_row(input, [&](const data::Row& row) {
      if (!row.second_text.empty()) unit_ = "pair";
      if (needs_pairs && !row.text.empty() && row.second_text.empty()) {
        throw InputError(
            "{}: the model was trained on pairs of texts; name their columns with --text and "
            "--text-pair",
            input.paths.front().string());
      }
      own_.learn(row.other_cells);
      ++total_;
    });
    if (total_ == 0) throw InputError("{}: the file has no rows", input.paths.front().string());
  }

  void write(const Predictor& predictor, cluster::Group& team, const fs::path& output) {
    std::optional<AtomicFile> file;
    world_.on_root([&] {
      fs::create_directories(fs::absolute(output).parent_path());
      file.emplace(output);
    });
    std::vector<data::Row> waiting;
    const auto flush = [&] {
      Table table;
      team.share([&] { table = answer(predictor, waiting); });
      world_.on_root([&] {
        file->append(output.extension() == ".csv" ? table.to_csv(done_ == 0)
                                                  : table.to_json_lines());
        done_ += waiting.size();
        log::show_progress(static_cast<double>(done_) / static_cast<double>(total_),
                           fmt::format("{} of {}", with_commas(done_), count_of(total_, "row")));
      });
      waiting.clear();
    };
    data::for_every_row(input_, [&](data::Row row) {
      if (waiting.size() == rows_a_rank_at_once * team.size()) flush();
      waiting.push_back(std::move(row));
    });
    flush();
    world_.on_root([&] {
      file->commit();
      log::clear_progress();
      fmt::print("{} in {}; {} with no text, and {} truncated to {}.\n", count_of(done_, unit_),
                 output.string(), with_commas(without_text_), with_commas(truncated_),
                 predictor.model.problem().describe_truncation());
    });
  }

 private:
  Table answer(const Predictor& predictor, std::span<const data::Row> rows) {
    std::vector<Input> texts;
    for (const data::Row& row : rows) {
      if (!row.text.empty()) texts.emplace_back(&row);
    }
    const Problem& problem = predictor.model.problem();
    const auto encoded = problem.encode(texts);
    const std::vector<Reading> readings = encoded->read(predictor.logits(*encoded));
    without_text_ += rows.size() - texts.size();
    truncated_ += encoded->truncated_rows;

    std::vector<std::string> columns = own_.names();
    columns.insert(columns.end(), {"prediction", "confidence"});
    Table table(columns);
    for (auto next = readings.begin(); const data::Row& row : rows) {
      Table::Row cells = own_.arrange(row.other_cells);
      const Reading* reading = row.text.empty() ? nullptr : &*next++;
      cells.emplace_back(reading != nullptr ? problem.spell(Input(&row), reading->predictions)
                                            : "");
      cells.emplace_back(
          reading != nullptr ? rounded(reading->uncertainty[acquire::confidence_column]) : blank);
      table.add(std::move(cells));
    }
    return table;
  }

  const cluster::Ranks& world_;
  const config::Domain& input_;
  OwnColumns own_{{"prediction", "confidence"}};
  const char* unit_ = "row";
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  std::size_t without_text_ = 0;
  std::size_t truncated_ = 0;
};

}  // namespace

config::Study load_for_prediction(const std::string& model, const fs::path& input,
                                  std::vector<std::string> overrides) {
  const std::string name = fs::is_directory(model) || model.find_first_of("./") == 0
                               ? fs::absolute(model).lexically_normal().string()
                               : model;
  const SavedHead head = SavedHead::of(name);
  const std::size_t length = open_task_model({.name = name}, Weights::skip).max_length;
  // A JSON string is valid TOML.
  overrides.insert(overrides.begin(),
                   {"task=" + head.task, "model.name=" + dump_json(Json(name)),
                    fmt::format("model.max_length={}", length), "train.precision=fp32",
                    "domains.input=" + dump_json(Json(input.string()))});
  config::Study study = load_study(config::Document{.name = "the options"}, overrides);
  study.labels = head.labels;
  study.train.recipe = config::Recipe::plain;
  study.domains.front().labels = config::Labels::ignored;
  return study;
}

void predict(const Site& site, const config::Study& study, const fs::path& output) {
  const cluster::Ranks& world = site.world;
  std::optional<PredictionRun> run;
  world.together([&] {
    require_writable(output, study.domains.front());
    run.emplace(site, study.domains.front(), SavedHead::of(study.model.name).needs_pairs);
  });
  world.on_root([&] { open_task_model(study.model, Weights::fetch); });  // One download for all.

  cluster::Group team(world, world.size(), site.placement.device,
                      static_cast<double>(study.train.peer_timeout_seconds));
  std::optional<Materials> materials;
  at::Tensor weights;
  world.together([&] {
    materials.emplace(study, data::Corpus{.labels = study.labels, .spellings = study.labels},
                      std::vector<Target>(), open_models(study, false, Weights::fetch),
                      train::Compute{site.placement.device, &team}, site.placement.threads);
    for (const std::string& warning : check_gpu(*materials, site.placement))
      log::warn("{}", warning);
    materials->compute.int8 = materials->int8_for(materials->models.task).has_value();
    weights = saved_weights(*materials);
  });
  run->write({materials->task_model, materials->compute, {weights}}, team, output);
}

}  // namespace domsweep::jobs
