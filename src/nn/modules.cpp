#include "domsweep/nn/modules.hpp"

#include <utility>

namespace domsweep::nn {
namespace {

std::vector<std::string> with_suffix(std::vector<std::string> names, std::string_view suffix) {
  for (std::string& name : names) name += suffix;
  return names;
}

std::optional<Slot> add_bias(Layout& layout, const std::vector<std::string>& names,
                             std::int64_t size, Bias bias) {
  if (bias == Bias::without) return std::nullopt;
  return layout.add(with_suffix(names, ".bias"), {size}, Layout::Start::zeros);
}

}  // namespace

Linear::Linear(Layout& layout, const std::vector<std::string>& names, std::int64_t inputs,
               std::int64_t outputs, Bias bias)
    : weight_(layout.add_matrix(with_suffix(names, ".weight"), {outputs, inputs})),
      bias_(add_bias(layout, names, outputs, bias)) {}

Linear::Linear(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t outputs,
               double bound)
    : weight_(layout.add({name + ".weight"}, {outputs, inputs}, Layout::Start::uniform, bound)),
      bias_(layout.add({name + ".bias"}, {outputs}, Layout::Start::uniform, bound)) {}

Linear Linear::join(Layout& layout, Linear& first, Linear& second) {
  layout.reorder({&first.weight_, &second.weight_, &*first.bias_, &*second.bias_});
  const std::int64_t outputs = first.bias_->size() + second.bias_->size();
  return {{first.weight_.offset, {outputs, first.weight_.shape.back()}},
          Slot{first.bias_->offset, {outputs}}};
}

Linear Linear::part(std::int64_t first, std::int64_t count) const {
  const std::int64_t inputs = weight_.shape.back();
  return {{weight_.offset + (first * inputs), {count, inputs}}, std::nullopt};
}

at::Tensor Linear::forward(const at::Tensor& weights, const at::Tensor& input) const {
  at::Tensor output = input.new_empty({input.size(0), weight_.shape.front()});
  ops::on(input).multiply(output, input, weight_.in(weights).t(), bias(weights));
  return output;
}

at::Tensor Linear::forward(const Mixed& weights, const at::Tensor& input) const {
  if (!weights.int8) return forward(weights.working, input);
  const std::int64_t outputs = weight_.shape.front();
  auto& matrix = weights.int8->matrices[{weight_.offset, outputs}];
  if (!matrix) matrix = ops::on(input).quantize(weight(weights.fp32));
  at::Tensor output = input.new_empty({input.size(0), outputs});
  matrix->multiply(output, input, bias(weights.fp32));
  return output;
}

at::Tensor Linear::backward(const Buffers& buffers, const at::Tensor& input,
                            const at::Tensor& gradient, const at::Tensor& so_far) const {
  add_bias_gradient(buffers, gradient);
  add_weight_gradient(buffers, input, gradient);
  return input_gradient(buffers, gradient, so_far);
}

at::Tensor Linear::input_gradient(const Buffers& buffers, const at::Tensor& gradient,
                                  const at::Tensor& so_far) const {
  at::Tensor result =
      so_far.defined() ? so_far : gradient.new_empty({gradient.size(0), weight_.shape.back()});
  ops::on(gradient).multiply(result, gradient, weight_.in(buffers.weights.matching(gradient)),
                             so_far);
  return result;
}

void Linear::add_weight_gradient(const Buffers& buffers, const at::Tensor& input,
                                 const at::Tensor& gradient) const {
  const at::Tensor sum = weight_.in(buffers.gradients);
  ops::on(sum).multiply(sum, gradient.t(), input, buffers.overwrite_matrices ? at::Tensor() : sum);
}

void Linear::add_bias_gradient(const Buffers& buffers, const at::Tensor& gradient) const {
  if (bias_) ops::on(gradient).add_column_sums(bias(buffers.gradients), gradient);
}

AddNorm::AddNorm(Layout& layout, const std::string& name, std::int64_t width, float epsilon,
                 Bias shift, bool is_bypassed)
    : scale_(layout.add({name + ".weight"}, {width}, Layout::Start::ones)),
      shift_(add_bias(layout, {name}, width, shift)),
      epsilon_(epsilon),
      is_bypassed_(is_bypassed) {}

ops::Normalized AddNorm::forward(const Mixed& weights, at::Tensor branch,
                                 const at::Tensor& residual, const ops::Dropout& dropout) const {
  const auto allocate = [&](const at::Tensor& like) { return like.new_empty(residual.sizes()); };
  ops::Normalized result{.output = weights.map(allocate),
                         .standardized = std::move(branch),
                         .inverse_deviation = residual.new_empty({residual.size(0)}),
                         .sum = is_bypassed_ ? allocate(residual) : at::Tensor()};
  ops::on(residual).add_norm(result, residual, in(weights.fp32), epsilon_, dropout);
  return result;
}

ops::AddNormGradients AddNorm::backward(const Buffers& buffers, const ops::Normalized& forward,
                                        const ops::NormalizedGradients& gradients,
                                        const ops::Dropout& dropout,
                                        const Linear* branch_layer) const {
  ops::AddNormSums sums{.affine = in(buffers.gradients)};
  if (branch_layer != nullptr) sums.branch_bias = branch_layer->bias(buffers.gradients);
  ops::on(gradients.output)
      .add_norm_backward(gradients, forward, scale_.in(buffers.weights.fp32), sums, dropout);
  return {.branch = forward.standardized, .residual = gradients.output};
}

}  // namespace domsweep::nn
