#include "jobs/footprint.hpp"

#include "domsweep/core/wording.hpp"

namespace domsweep::jobs {
namespace {

constexpr double bytes_per_file = 8e3;
constexpr double bytes_of_program = 250e6;

double bytes_of_data(const Materials& materials) {
  std::size_t bytes = materials.imported_embeddings ? materials.imported_embeddings->bytes() : 0;
  for (const data::Domain& domain : materials.corpus.domains) {
    for (const std::string* passage = nullptr; const data::Row& row : domain.rows) {
      bytes += sizeof(row) + row.text.size() + row.second_text.size() + row.pixels.size();
      if (std::exchange(passage, row.passage.get()) != row.passage.get())
        bytes += row.other_text().size();
    }
  }
  return static_cast<double>(bytes);
}

/// The pretrained weights, those in training, their gradients and two moments; and one pass.
double bytes_to_train(const Materials& materials) {
  const TextModel& model = materials.models.task;
  const nn::EncoderConfig& config = model.config;
  const std::size_t tokens =
      std::min(nn::Device().tokens_per_pass, materials.study.train.batch_size * model.max_length);
  const auto per_token =
      static_cast<double>(config.layers * ((6 * config.width) + config.inner_width));
  return (5 * materials.weight_bytes()) + (sizeof(float) * per_token * static_cast<double>(tokens));
}

double bytes_of_sentence_model(const Materials& materials) {
  const auto& model = materials.models.sentence;
  if (!model) return 0;
  const nn::SentenceEncoder encoder(model->config, model->pooling);
  return static_cast<double>(encoder.layout().size()) * sizeof(float);
}

}  // namespace

double bytes_of_a_task(const Materials& materials) {
  return bytes_to_train(materials) + bytes_of_sentence_model(materials);
}

Footprint Footprint::of(const Materials& materials, const sweep::TaskGraph& graph,
                        const std::function<bool(sweep::TaskId)>& is_left) {
  Footprint footprint{.checkpoint = 3 * materials.weight_bytes()};
  double largest_inputs = 0;
  for (sweep::TaskId task = 0; task < graph.size(); ++task) {
    if (!is_left(task)) continue;
    ++footprint.files;
    footprint.disk += bytes_per_file + graph[task].bytes;
    double inputs = 0;
    for (const sweep::TaskId input : graph[task].inputs) inputs += graph[input].bytes;
    largest_inputs = std::max(largest_inputs, inputs);
  }
  // A method holds its inputs, and about as much again.
  footprint.memory = bytes_of_program + bytes_of_data(materials) +
                     bytes_of_sentence_model(materials) +
                     std::max(bytes_to_train(materials), 2 * largest_inputs);
  return footprint;
}

std::string Footprint::describe() const {
  return fmt::format("about {} of disk in {}, and {} of memory a rank on CPUs", format_bytes(disk),
                     count_of(files, "file"), format_bytes(memory));
}

Footprint& Footprint::operator+=(const Footprint& other) {
  return *this = {files + other.files, disk + other.disk, std::max(memory, other.memory),
                  std::max(checkpoint, other.checkpoint)};
}

std::string describe_checkpoints(const Footprint& footprint, std::size_t ranks,
                                 const config::Study& study) {
  constexpr double usual_bytes_per_second = 1e9;
  const std::size_t trials = std::max<std::size_t>(1, ranks / study.train.ranks_per_trial);
  const double bytes = footprint.checkpoint * static_cast<double>(trials);
  const double rate = bytes / static_cast<double>(study.slurm.warning_seconds);
  return fmt::format("When {} stopped, {} of checkpoints must be written within {} s, at {}/s.{}",
                     ranks == 1 ? "1 rank is" : count_of(ranks, "rank") + " are",
                     format_bytes(bytes), study.slurm.warning_seconds, format_bytes(rate),
                     rate > usual_bytes_per_second
                         ? " Raise slurm.warning_seconds unless the file system is that fast."
                         : "");
}

}  // namespace domsweep::jobs
