#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domsweep/nn/layout.hpp"
#include "domsweep/nn/ops/ops.hpp"

/// The parts with parameters. Gradients are written out and not left to autograd, so that they
/// land in one flat buffer and activations are reused in place.
namespace domsweep::nn {

enum class Bias : bool { without, with };

class Linear {
 public:
  /// Several names make one wider product, with `outputs` columns for each.
  Linear(Layout& layout, const std::vector<std::string>& names, std::int64_t inputs,
         std::int64_t outputs, Bias bias = Bias::with);

  /// Its weights and its bias start uniform within the bound, and not as BERT's do.
  Linear(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t outputs,
         double bound);

  /// Both layers as one wider product. They must be neighbours in the layout, and still work apart.
  static Linear join(Layout& layout, Linear& first, Linear& second);

  /// Some outputs of a layer without a bias.
  Linear part(std::int64_t first, std::int64_t count) const;

  std::int64_t offset() const { return weight_.offset; }
  at::Tensor weight(const at::Tensor& flat) const { return weight_.in(flat); }
  at::Tensor bias(const at::Tensor& flat) const { return bias_ ? bias_->in(flat) : at::Tensor(); }

  at::Tensor forward(const at::Tensor& weights, const at::Tensor& input) const;

  /// In the working precision, or in int8 if the weights have that.
  at::Tensor forward(const Mixed& weights, const at::Tensor& input) const;

  /// Returns the input's gradient, added in place to `so_far` if that is given.
  at::Tensor backward(const Buffers& buffers, const at::Tensor& input, const at::Tensor& gradient,
                      const at::Tensor& so_far = {}) const;

  /// The parts of `backward`. Some kernels add to the bias's gradient in passing.
  at::Tensor input_gradient(const Buffers& buffers, const at::Tensor& gradient,
                            const at::Tensor& so_far = {}) const;
  void add_weight_gradient(const Buffers& buffers, const at::Tensor& input,
                           const at::Tensor& gradient) const;
  void add_bias_gradient(const Buffers& buffers, const at::Tensor& gradient) const;

 private:
  Linear(Slot weight, std::optional<Slot> bias)
      : weight_(std::move(weight)), bias_(std::move(bias)) {}

  Slot weight_;
  std::optional<Slot> bias_;
};

/// LayerNorm(dropout(branch) + residual).
class AddNorm {
 public:
  /// If it is bypassed, it also gives that sum.
  AddNorm(Layout& layout, const std::string& name, std::int64_t width, float epsilon, Bias shift,
          bool is_bypassed = false);

  ops::Normalized forward(const Mixed& weights, at::Tensor branch, const at::Tensor& residual,
                          const ops::Dropout& dropout) const;

  /// Also adds to the gradient of the bias of `branch_layer`, if the branch came from one.
  ops::AddNormGradients backward(const Buffers& buffers, const ops::Normalized& forward,
                                 const ops::NormalizedGradients& gradients,
                                 const ops::Dropout& dropout,
                                 const Linear* branch_layer = nullptr) const;

 private:
  ops::Affine in(const at::Tensor& flat) const {
    return {scale_.in(flat), shift_ ? shift_->in(flat) : at::Tensor()};
  }

  Slot scale_;
  std::optional<Slot> shift_;
  float epsilon_;
  bool is_bypassed_;
};

}  // namespace domsweep::nn
