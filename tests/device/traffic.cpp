#include "device/traffic.hpp"

#include <ATen/core/function_schema.h>
#include <ATen/record_function.h>

#include <span>

namespace domsweep::simulated {
namespace {

thread_local Traffic counted;
thread_local int depth = 0;

struct Operands : at::ObserverContext {
  std::vector<at::Tensor> inputs;
};

std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& call) {
  auto operands = std::make_unique<Operands>();
  for (const c10::IValue& value : call.inputs()) {
    if (value.isTensor() && value.toTensor().defined())
      operands->inputs.push_back(value.toTensor());
  }
  ++depth;
  return operands;
}

void leave(const at::RecordFunction& call, at::ObserverContext* context) {
  if (--depth > 0 || call.outputs().empty() || !call.outputs().front().isTensor()) return;
  const std::string_view name = call.name();
  std::span<const at::Tensor> inputs = static_cast<Operands*>(context)->inputs;
  at::Tensor output = call.outputs().front().toTensor();
  const bool writes_argument = call.operator_schema()->is_mutable();
  const bool is_view = !writes_argument && !inputs.empty() && output.is_alias_of(inputs.front());
  if (is_view || name.find("empty") != std::string_view::npos) return;

  const auto add = [](const at::Tensor& tensor, int times) {
    counted.bytes += times * static_cast<std::int64_t>(tensor.nbytes());
  };
  ++counted.launches;
  if (name == "aten::index_select") return add(output, 2);  // These two touch only some rows.
  if (name == "aten::index_add_") return add(inputs.back(), 3);
  const bool ignores_first = name == "aten::copy_" || name.find("zero") != std::string_view::npos;
  for (const at::Tensor& input : inputs.subspan(ignores_first && !inputs.empty() ? 1 : 0))
    add(input, 1);
  add(output, 1);
}

}  // namespace

Traffic Traffic::of(const std::function<void()>& work) {
  const at::CallbackHandle handle = at::addThreadLocalCallback(
      at::RecordFunctionCallback(enter, leave).needsInputs(true).needsOutputs(true));
  counted = {};
  work();
  at::removeCallback(handle);
  return counted;
}

Launch::Launch(std::initializer_list<at::Tensor> operands) {
  ++depth;
  ++counted.launches;
  for (const at::Tensor& operand : operands)
    counted.bytes += operand.defined() ? static_cast<std::int64_t>(operand.nbytes()) : 0;
}

Launch::~Launch() { --depth; }

}  // namespace domsweep::simulated
