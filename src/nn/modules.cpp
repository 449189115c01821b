#include "domsweep/nn/modules.hpp"

#include <utility>

namespace domsweep::nn {
namespace {

std::vector<std::string> with_suffix(std::vector<std::string> names, std::string_view suffix) {
  for (std::string& name : names) name += suffix;
  return names;
}

}  // namespace

Linear::Linear(Layout& layout, const std::vector<std::string>& names, std::int64_t inputs,
               std::int64_t outputs)
    : weight_(layout.add_matrix(with_suffix(names, ".weight"), {outputs, inputs})),
      bias_(layout.add(with_suffix(names, ".bias"), {outputs}, Layout::Start::zeros)) {}

Linear::Linear(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t outputs,
               double bound)
    : weight_(layout.add({name + ".weight"}, {outputs, inputs}, Layout::Start::uniform, bound)),
      bias_(layout.add({name + ".bias"}, {outputs}, Layout::Start::uniform, bound)) {}

Linear Linear::join(Layout& layout, Linear& first, Linear& second) {
  layout.reorder({&first.weight_, &second.weight_, &first.bias_, &second.bias_});
  const std::int64_t outputs = first.bias_.size() + second.bias_.size();
  return {{first.weight_.offset, {outputs, first.weight_.shape.back()}},
          {first.bias_.offset, {outputs}}};
}

at::Tensor Linear::forward(const at::Tensor& weights, const at::Tensor& input) const {
  at::Tensor output = input.new_empty({input.size(0), weight_.shape.front()});
  ops::on(input).multiply(output, input, weight_.in(weights).t(), bias_.in(weights));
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
  ops::on(gradient).add_column_sums(bias_.in(buffers.gradients), gradient);
}

AddNorm::AddNorm(Layout& layout, const std::string& name, std::int64_t width, float epsilon)
    : scale_(layout.add({name + ".weight"}, {width}, Layout::Start::ones)),
      shift_(layout.add({name + ".bias"}, {width}, Layout::Start::zeros)),
      epsilon_(epsilon) {}

ops::Normalized AddNorm::forward(const Mixed& weights, at::Tensor branch,
                                 const at::Tensor& residual, const ops::Dropout& dropout) const {
  const auto allocate = [&](const at::Tensor& like) { return like.new_empty(residual.sizes()); };
  ops::Normalized result{.output = weights.map(allocate),
                         .standardized = std::move(branch),
                         .inverse_deviation = residual.new_empty({residual.size(0)})};
  ops::on(residual).add_norm(result, residual, in(weights.fp32), epsilon_, dropout);
  return result;
}

ops::AddNormGradients AddNorm::backward(const Buffers& buffers, const ops::Normalized& forward,
                                        at::Tensor gradient, const ops::Dropout& dropout,
                                        const Linear* branch_layer) const {
  ops::AddNormSums sums{.affine = in(buffers.gradients)};
  if (branch_layer != nullptr) sums.branch_bias = branch_layer->bias(buffers.gradients);
  ops::on(gradient).add_norm_backward(gradient, forward, scale_.in(buffers.weights.fp32), sums,
                                      dropout);
  return {.branch = forward.standardized, .residual = std::move(gradient)};
}

}  // namespace domsweep::nn
