#pragma once

#include <span>

#include "domsweep/nn/batch.hpp"
#include "domsweep/nn/layout.hpp"

namespace domsweep::nn {

enum class Loss : unsigned char {
  softmax,  ///< A row's classes exclude each other.
  sigmoid   ///< Each is a question of its own. A target is its weight, negative for a no.
};

/// A network under a task's head. Logits and targets have a row per sequence, or per token.
class Model {
 public:
  virtual ~Model() = default;

  const Layout& layout() const { return layout_; }

  /// The layout's first rows are the vectors of this many words.
  virtual std::int64_t vocabulary() const = 0;

  /// How many times the device's usual number of tokens a pass may hold.
  virtual std::size_t pass_scale() const { return 1; }

  virtual std::int64_t columns() const = 0;
  virtual std::int64_t rows(const BatchShape& shape) const = 0;
  virtual at::Tensor logits(const Mixed& weights, const Batch& batch) const = 0;

  /// The logits under each seed's dropout, side by side. All sequences meet the same masks.
  virtual at::Tensor sampled_logits(const Mixed& weights, const Batch& batch,
                                    std::span<const std::uint64_t> seeds) const;

  /// Adds the cross-entropy with `targets` and its gradients to the buffers. The loss is summed,
  /// so the total of an example's targets is its weight.
  virtual void add_gradients(const Buffers& buffers, const Batch& batch, const at::Tensor& targets,
                             const OnFinal& on_final) const = 0;

  /// A vector a sequence, from before the head.
  virtual at::Tensor embed(const Mixed& weights, const Batch& batch) const = 0;
  virtual std::int64_t embedding_width() const = 0;

 protected:
  explicit Model(std::int64_t row_width) : layout_(row_width) {}

  /// Returns the logits' gradient.
  static at::Tensor add_cross_entropy(const Buffers& buffers, const at::Tensor& logits,
                                      const at::Tensor& targets, Loss loss = Loss::softmax);

  Layout layout_;
};

}  // namespace domsweep::nn
