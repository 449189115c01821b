#pragma once

#include <string>
#include <vector>

#include "domsweep/nn/layout.hpp"
#include "domsweep/nn/ops/ops.hpp"

/// The parts with parameters. Gradients are written out and not left to autograd, so that they
/// land in one flat buffer and activations are reused in place.
namespace domsweep::nn {

class Linear {
 public:
  /// Several names make one wider product, with `outputs` columns for each.
  Linear(Layout& layout, const std::vector<std::string>& names, std::int64_t inputs,
         std::int64_t outputs);

  /// Its weights and its bias start uniform within the bound, and not as BERT's do.
  Linear(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t outputs,
         double bound);

  std::int64_t offset() const { return weight_.offset; }
  at::Tensor weight(const at::Tensor& flat) const { return weight_.in(flat); }
  at::Tensor bias(const at::Tensor& flat) const { return bias_.in(flat); }

  at::Tensor forward(const at::Tensor& weights, const at::Tensor& input) const;

  /// Returns the input's gradient, added in place to `so_far` if that is given.
  at::Tensor backward(const Buffers& buffers, const at::Tensor& input, const at::Tensor& gradient,
                      const at::Tensor& so_far = {}) const;

  /// The two halves of `backward`.
  at::Tensor input_gradient(const at::Tensor& weights, const at::Tensor& gradient,
                            const at::Tensor& so_far = {}) const;
  void add_parameter_gradients(const at::Tensor& gradients, const at::Tensor& input,
                               const at::Tensor& gradient) const;

 private:
  Slot weight_;
  Slot bias_;
};

/// LayerNorm(dropout(branch) + residual).
class AddNorm {
 public:
  AddNorm(Layout& layout, const std::string& name, std::int64_t width, float epsilon);

  ops::Normalized forward(const at::Tensor& weights, at::Tensor branch, const at::Tensor& residual,
                          const ops::Dropout& dropout) const;

  ops::AddNormGradients backward(const Buffers& buffers, const ops::Normalized& forward,
                                 at::Tensor gradient, const ops::Dropout& dropout) const;

 private:
  ops::Affine in(const at::Tensor& flat) const { return {scale_.in(flat), shift_.in(flat)}; }

  Slot scale_;
  Slot shift_;
  float epsilon_;
};

}  // namespace domsweep::nn
