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
    : weight_(layout.add(with_suffix(names, ".weight"), {outputs, inputs}, Layout::Start::normal)),
      bias_(layout.add(with_suffix(names, ".bias"), {outputs}, Layout::Start::zeros)) {}

Linear::Linear(Layout& layout, const std::string& name, std::int64_t inputs, std::int64_t outputs,
               double bound)
    : weight_(layout.add({name + ".weight"}, {outputs, inputs}, Layout::Start::uniform, bound)),
      bias_(layout.add({name + ".bias"}, {outputs}, Layout::Start::uniform, bound)) {}

at::Tensor Linear::forward(const at::Tensor& weights, const at::Tensor& input) const {
  at::Tensor output = input.new_empty({input.size(0), weight_.shape.front()});
  ops::on(input).multiply(output, input, weight_.in(weights).t(), bias_.in(weights));
  return output;
}

at::Tensor Linear::backward(const Buffers& buffers, const at::Tensor& input,
                            const at::Tensor& gradient, const at::Tensor& so_far) const {
  add_parameter_gradients(buffers.gradients, input, gradient);
  return input_gradient(buffers.weights, gradient, so_far);
}

at::Tensor Linear::input_gradient(const at::Tensor& weights, const at::Tensor& gradient,
                                  const at::Tensor& so_far) const {
  at::Tensor result =
      so_far.defined() ? so_far : gradient.new_empty({gradient.size(0), weight_.shape.back()});
  ops::on(gradient).multiply(result, gradient, weight_.in(weights), so_far);
  return result;
}

void Linear::add_parameter_gradients(const at::Tensor& gradients, const at::Tensor& input,
                                     const at::Tensor& gradient) const {
  const at::Tensor sum = weight_.in(gradients);
  ops::on(sum).multiply(sum, gradient.t(), input, sum);
  bias_.in(gradients).add_(gradient.sum(0, false, at::kFloat));
}

AddNorm::AddNorm(Layout& layout, const std::string& name, std::int64_t width, float epsilon)
    : scale_(layout.add({name + ".weight"}, {width}, Layout::Start::ones)),
      shift_(layout.add({name + ".bias"}, {width}, Layout::Start::zeros)),
      epsilon_(epsilon) {}

ops::Normalized AddNorm::forward(const at::Tensor& weights, at::Tensor branch,
                                 const at::Tensor& residual, const ops::Dropout& dropout) const {
  ops::Normalized result{.output = residual.new_empty(residual.sizes()),
                         .standardized = std::move(branch),
                         .inverse_deviation = residual.new_empty({residual.size(0)}, at::kFloat)};
  ops::on(residual).add_norm(result, residual, in(weights), epsilon_, dropout);
  return result;
}

ops::AddNormGradients AddNorm::backward(const Buffers& buffers, const ops::Normalized& forward,
                                        at::Tensor gradient, const ops::Dropout& dropout) const {
  ops::on(gradient).add_norm_backward(gradient, forward, scale_.in(buffers.weights),
                                      in(buffers.gradients), dropout);
  return {.branch = forward.standardized, .residual = std::move(gradient)};
}

}  // namespace domsweep::nn
