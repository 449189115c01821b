#include "nn/ops/cpu/small_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/lstm.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats logistic(Floats x) {
  const Floats tail = exp_of_negative(hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, splat(0)), tail, splat(1)), hn::Add(tail, splat(1)));
}

HWY_INLINE Floats squash(Floats x) {
  return hn::MulSub(splat(2), logistic(hn::Add(x, x)), splat(1));
}

// Both from the function's value.
HWY_INLINE Floats logistic_slope(Floats y) { return hn::NegMulAdd(y, y, y); }
HWY_INLINE Floats squash_slope(Floats y) { return hn::NegMulAdd(y, y, splat(1)); }

struct Gates {
  Floats input;
  Floats forget;
  Floats candidate;
  Floats output;

  static HWY_INLINE Gates load(auto lanes, const float* row, Index width) {
    return {lanes.load(row), lanes.load(row + width), lanes.load(row + (2 * width)),
            lanes.load(row + (3 * width))};
  }

  HWY_INLINE void store(auto lanes, float* row, Index width) const {
    lanes.store(input, row);
    lanes.store(forget, row + width);
    lanes.store(candidate, row + (2 * width));
    lanes.store(output, row + (3 * width));
  }
};

void step_kernel(const LstmStep& step, const at::Tensor& hidden) {
  const DenseRows gates(step.gates);
  const DenseRows before(step.cells_before);
  const DenseRows cells(step.cells);
  const DenseRows outputs(hidden);
  for_each_row(gates.count, gates.width, [&](Index row) {
    across(cells.width, [&](auto lanes) {
      const Gates sums = Gates::load(lanes, gates[row], cells.width);
      const Gates open{logistic(sums.input), logistic(sums.forget), squash(sums.candidate),
                       logistic(sums.output)};
      open.store(lanes, gates[row], cells.width);
      const Floats cell =
          hn::MulAdd(open.forget, lanes.load(before[row]), hn::Mul(open.input, open.candidate));
      lanes.store(cell, cells[row]);
      lanes.store(hn::Mul(open.output, squash(cell)), outputs[row]);
    });
  });
}

void step_backward_kernel(const LstmStep& step, const at::Tensor& d_hidden,
                          const at::Tensor& d_cells) {
  const DenseRows gates(step.gates);
  const DenseRows before(step.cells_before);
  const DenseRows cells(step.cells);
  const DenseRows incoming(d_hidden);
  const DenseRows carried(d_cells);
  for_each_row(gates.count, gates.width, [&](Index row) {
    across(cells.width, [&](auto lanes) {
      const Gates open = Gates::load(lanes, gates[row], cells.width);
      const Floats squashed = squash(lanes.load(cells[row]));
      const Floats d_output = lanes.load(incoming[row]);
      const Floats d_cell = hn::MulAdd(hn::Mul(d_output, open.output), squash_slope(squashed),
                                       lanes.load(carried[row]));
      const Gates d_sums{
          hn::Mul(hn::Mul(d_cell, open.candidate), logistic_slope(open.input)),
          hn::Mul(hn::Mul(d_cell, lanes.load(before[row])), logistic_slope(open.forget)),
          hn::Mul(hn::Mul(d_cell, open.input), squash_slope(open.candidate)),
          hn::Mul(hn::Mul(d_output, squashed), logistic_slope(open.output))};
      d_sums.store(lanes, gates[row], cells.width);
      lanes.store(hn::Mul(d_cell, open.forget), carried[row]);
    });
  });
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(step_kernel);
HWY_EXPORT(step_backward_kernel);

void lstm_step(const LstmStep& step, const at::Tensor& hidden) {
  HWY_DYNAMIC_DISPATCH(step_kernel)(step, hidden);
}

void lstm_step_backward(const LstmStep& step, const at::Tensor& d_hidden,
                        const at::Tensor& d_cells) {
  HWY_DYNAMIC_DISPATCH(step_backward_kernel)(step, d_hidden, d_cells);
}

}  // namespace domsweep::nn::ops
#endif
