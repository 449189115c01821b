#include "domsweep/nn/small_models.hpp"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <array>

#include "nn/small/lstm_tagger.hpp"
#include "nn/small/stages.hpp"

namespace domsweep::nn {
namespace small {
namespace {

struct Design {
  Stack steady;  ///< All before the first dropout, which many dropout passes can share.
  Stack noisy;
  std::int64_t width;  ///< Of what the head reads.
};

class SmallClassifier final : public Model {
 public:
  SmallClassifier(const SmallConfig& config, Design (*design)(Layout&, const SmallConfig&))
      : Model(config.word_width),
        config_(config),
        design_(design(layout_, config)),
        head_{dense(layout_, "head", design_.width, config.classes)} {}

  std::int64_t vocabulary() const override { return config_.vocabulary; }
  std::size_t pass_scale() const override { return config_.image_width > 0 ? 12 : 1; }
  std::int64_t columns() const override { return config_.classes; }
  std::int64_t rows(const BatchShape& shape) const override { return shape.sequences; }
  std::int64_t embedding_width() const override { return design_.width; }

  at::Tensor embed(const Mixed& weights, const Batch& batch) const override {
    return run(design_.noisy, {weights.fp32, batch, run(design_.steady, {weights.fp32, batch})});
  }

  at::Tensor logits(const Mixed& weights, const Batch& batch) const override {
    return run(head_, {weights.fp32, batch, embed(weights, batch)});
  }

  at::Tensor sampled_logits(const Mixed& weights, const Batch& batch,
                            std::span<const std::uint64_t> seeds) const override {
    const at::Tensor shared = run(design_.steady, {weights.fp32, batch});
    std::vector<at::Tensor> passes;
    for (const std::uint64_t seed : seeds) {
      const Batch noisy = batch.with_common_noise(seed);
      passes.push_back(
          run(head_, {weights.fp32, noisy, run(design_.noisy, {weights.fp32, noisy, shared})}));
    }
    return at::cat(passes, 1);
  }

  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& /*on_final*/) const override {
    Tape tape;
    at::Tensor values;
    for (const Stack* stack : {&design_.steady, &design_.noisy, &head_})
      values = run(*stack, {buffers.weights.fp32, batch, values}, &tape);
    unwind(std::move(tape), buffers, add_cross_entropy(buffers, values, targets));
  }

 private:
  SmallConfig config_;
  Design design_;
  Stack head_;
};

Design average_of_embeddings(Layout& layout, const SmallConfig& config) {
  constexpr std::int64_t width = 100;
  return {{mean_word_vector(layout, config), dense(layout, "first", config.word_width, width), relu,
           dense(layout, "second", width, width), relu},
          {dropout(0, config.dropout)},
          width};
}

Design text_cnn(Layout& layout, const SmallConfig& config) {
  constexpr std::int64_t width = 50;
  return {{word_vectors(layout, config), with_neighbours,
           dense(layout, "first", 3 * config.word_width, width), relu, with_neighbours,
           dense(layout, "second", 3 * width, width), relu, with_neighbours,
           dense(layout, "third", 3 * width, width), relu, mean_over_tokens,
           dense(layout, "pooled", width, width), relu},
          {dropout(0, config.dropout)},
          width};
}

Design bilstm_classifier(Layout& layout, const SmallConfig& config) {
  return {{bilstm_on_words(layout, config), mean_over_tokens},
          {dropout(0, config.dropout)},
          bilstm_width};
}

/// Dropout takes whole channels, and so commutes with the pooling.
Design image_cnn(Layout& layout, const SmallConfig& config) {
  constexpr std::int64_t width = 128;
  const Grid image{config.image_height, config.image_width, 1};
  const Grid first = image.after_filters(32);
  const Grid second = first.after_filters(64);
  return {{convolve_and_pool(layout, "first", image, first.channels), relu},
          {dropout(0, config.dropout), convolve_and_pool(layout, "second", first, second.channels),
           relu, dropout(1, config.dropout), flatten, dense(layout, "third", second.size(), width),
           relu, dropout(2, config.dropout)},
          width};
}

template <auto design>
std::unique_ptr<Model> make_classifier(const SmallConfig& config) {
  return std::make_unique<SmallClassifier>(config, design);
}

constexpr std::array kinds{
    SmallKind{"builtin:bilstm", "classification", 2.9e6, make_classifier<bilstm_classifier>},
    SmallKind{"builtin:text-cnn", "classification", 1.2e5, make_classifier<text_cnn>},
    SmallKind{"builtin:aoe", "classification", 2e4, make_classifier<average_of_embeddings>},
    SmallKind{"builtin:lstm-tagger", "tagging", 3.2e6, make_lstm_tagger},
    SmallKind{"builtin:cnn", "image", 1e4, make_classifier<image_cnn>}};

}  // namespace
}  // namespace small

std::span<const SmallKind> small_kinds() { return small::kinds; }

const SmallKind* find_small_kind(std::string_view name) {
  const auto* found = std::ranges::find(small::kinds, name, &SmallKind::name);
  return found == small::kinds.end() ? nullptr : found;
}

}  // namespace domsweep::nn
