#include "nn/small/lstm_tagger.hpp"

#include <ATen/ops/arange.h>

#include <cmath>

#include "nn/small/lstm.hpp"
#include "nn/small/stages.hpp"

namespace domsweep::nn::small {
namespace {

constexpr std::int64_t decoder_width = 50;

Lstm::Inputs one_each(const at::Tensor& values) { return {values, at::arange(values.size(0))}; }

class LstmTagger final : public Model {
 public:
  explicit LstmTagger(const SmallConfig& config)
      : Model(config.word_width),
        config_(config),
        encoder_{bilstm_on_words(layout_, config)},
        previous_tags_(layout_.add({"previous_tags"}, {config.classes + 1, 4 * decoder_width},
                                   Layout::Start::uniform, 1 / std::sqrt(decoder_width))),
        decoder_(layout_, "decoder", bilstm_width, decoder_width),
        head_(layout_, "head", decoder_width, config.classes, 1 / std::sqrt(decoder_width)) {}

  std::int64_t vocabulary() const override { return config_.vocabulary; }
  std::int64_t columns() const override { return config_.classes; }
  std::int64_t rows(const BatchShape& shape) const override { return shape.tokens; }
  std::int64_t embedding_width() const override { return bilstm_width; }

  at::Tensor embed(const Mixed& mixed, const Batch& batch) const override {
    const at::Tensor& weights = mixed.fp32;
    return mean_over_tokens({weights, batch, run(encoder_, {weights, batch})}).output;
  }

  at::Tensor logits(const Mixed& mixed, const Batch& batch) const override {
    const at::Tensor& weights = mixed.fp32;
    const at::Tensor table = previous_tags_.in(weights);
    const auto feed_own_tags = [&](std::size_t step, const Lstm::Run& so_far) {
      const Timeline& timeline = so_far.timeline;
      const auto likeliest = [&] {
        return head_.forward(weights, timeline.before(step, so_far.hidden)).argmax(1);
      };
      timeline.at(step, so_far.gates)
          .add_(step == 0 ? table[no_tag()] : table.index_select(0, likeliest()));
    };
    const at::Tensor words = dropped(run(encoder_, {weights, batch}), batch);
    return head_.forward(
        weights,
        decoder_.forward(weights, {batch, false}, one_each(words), feed_own_tags).output());
  }

  void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                     const OnFinal& /*on_final*/) const override {
    const at::Tensor& weights = buffers.weights.fp32;
    const Timeline timeline(batch, false);
    const at::Tensor previous = timeline.by_time(
        targets.argmax(1).roll(1).index_fill_(0, batch.starts.to(at::kLong), no_tag()));
    const at::Tensor fed = previous_tags_.in(weights).index_select(0, previous);

    Tape tape;
    const at::Tensor words = dropped(run(encoder_, {weights, batch}, &tape), batch);
    const Lstm::Run decoded = decoder_.forward(
        weights, timeline, one_each(words), [&](std::size_t step, const Lstm::Run& so_far) {
          timeline.at(step, so_far.gates).add_(timeline.at(step, fed));
        });
    const at::Tensor states = decoded.output();

    at::Tensor gradient = add_cross_entropy(buffers, head_.forward(weights, states), targets);
    gradient = decoder_.backward(buffers, decoded, head_.backward(buffers, states, gradient));
    previous_tags_.in(buffers.gradients).index_add_(0, previous, decoded.gates);
    unwind(std::move(tape), buffers, dropped(gradient, batch));
  }

 private:
  /// Before the first word.
  std::int64_t no_tag() const { return config_.classes; }

  /// In place.
  at::Tensor dropped(at::Tensor values, const Batch& batch) const {
    ops::on(values).apply_dropout(values, batch.all_tokens.dropout(0, config_.dropout));
    return values;
  }

  SmallConfig config_;
  Stack encoder_;
  Slot previous_tags_;  ///< The decoder's weights for a one-hot tag.
  Lstm decoder_;
  Linear head_;
};

}  // namespace

std::unique_ptr<Model> make_lstm_tagger(const SmallConfig& config) {
  return std::make_unique<LstmTagger>(config);
}

}  // namespace domsweep::nn::small
