// Dense layers in 8 bits, with a scale for each row of the input and of the weights.
//
// A few of a transformer's activations are far larger than the rest, and would take up the whole
// range. Both factors therefore first go through the same Hadamard transform, which spreads each
// value over 16 and leaves their product as it was. No calibration data is needed.

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/zeros.h>
#include <hwy/aligned_allocator.h>

#include <numeric>
#include <vector>

#include "nn/ops/cpu/onednn.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/int8.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/integer_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

constexpr Index hadamard_size = 16;
constexpr std::int32_t zero_point = 128;
static_assert(hadamard_size % depth_between_widenings == 0);

at::Tensor pad_rows(const at::Tensor& matrix) {
  const Index missing = -matrix.size(1) & (hadamard_size - 1);
  return missing == 0 ? matrix : at::constant_pad_nd(matrix, {0, missing});
}

/// The transform, not normalized. Returns the largest size among the results, or NaN if any is so.
float spread(const float* row, std::span<float> out) {
  const Index stride = std::ssize(out) / hadamard_size;
  Floats largest = splat(0);
  Floats zero_or_nan = splat(0);
  across(stride, [&](auto lanes) {
    Floats values[hadamard_size];
    HWY_UNROLL(16)
    for (Index i = 0; i < hadamard_size; ++i) values[i] = lanes.load(row + (i * stride));
    HWY_UNROLL(4)
    for (Index stage = 0; stage < 4; ++stage) {
      HWY_UNROLL(16)
      for (Index i = 0; i < hadamard_size; ++i) {
        const Index partner = i | (1 << stage);
        if (partner == i) continue;
        const Floats sum = hn::Add(values[i], values[partner]);
        values[partner] = hn::Sub(values[i], values[partner]);
        values[i] = sum;
      }
    }
    zero_or_nan = hn::MulAdd(values[0], splat(0), zero_or_nan);
    HWY_UNROLL(16)
    for (Index i = 0; i < hadamard_size; ++i) {
      lanes.store(values[i], out.data() + (i * stride));
      largest = hn::Max(largest, hn::Abs(values[i]));
    }
  });
  return hn::ReduceMax(floats, largest) + total(zero_or_nan);
}

/// In steps of `step`, counted from `zero`.
template <class Byte>
void round_to_bytes(std::span<const float> values, float step, std::int32_t zero, Byte* out) {
  const hn::Rebind<Byte, decltype(floats)> bytes;
  const Floats inverse = splat(step > 0 ? 1 / step : 0);
  for (Index i = 0; i < std::ssize(values); i += lane_count()) {
    const auto steps = hn::NearestInt(hn::Mul(hn::LoadU(floats, &values[i]), inverse));
    hn::StoreU(hn::DemoteTo(bytes, hn::Add(steps, hn::Set(integers, zero))), bytes, out + i);
  }
}

class QuantizedMatrix final : public Int8Matrix {
 public:
  QuantizedMatrix(const CpuKernels& kernels, const at::Tensor& weights, bool by_onednn)
      : kernels_(kernels),
        columns_(hwy::RoundUpTo(weights.size(0), SixteenBitProduct::panel_columns)),
        steps_(columns_),
        offsets_(columns_) {
    const at::Tensor padded = pad_rows(weights);
    const DenseRows rows(padded);
    const at::Tensor bytes = at::zeros({columns_, rows.width}, at::kChar);
    for_each_row(rows.count, rows.width, [&, out = bytes.data_ptr<std::int8_t>()](Index row) {
      quantize_weights(row, {rows[row], static_cast<std::size_t>(rows.width)},
                       out + (row * rows.width));
    });
    product_ = by_onednn ? onednn::make_integer_product(bytes)
                         : std::make_unique<SixteenBitProduct>(bytes);
  }

  void multiply(const at::Tensor& result, const at::Tensor& input,
                const at::Tensor& bias) const override {
    const at::Tensor padded = pad_rows(input);
    const at::Tensor addend = bias.defined() ? bias : at::zeros({result.size(1)});
    const DenseRows in(padded);
    const DenseRows out(result);
    kernels_.share_threads();
    at::parallel_for(0, hwy::DivCeil(in.count, block_rows), 1, [&](Index begin, Index end) {
      for (Index block = begin; block < end; ++block)
        multiply_block(in, out, addend.const_data_ptr<float>(), block * block_rows);
    });
  }

 private:
  static constexpr Index block_rows = IntegerProduct::block_rows;

  void quantize_weights(Index row, std::span<const float> weights, std::int8_t* out) {
    thread_local std::vector<float> values;
    values.resize(weights.size());
    const float zero_or_nan = 0 * spread(weights.data(), values);
    // Rounding may add half a step to each weight.
    const float step = sixteen_bit_load(values) / (most_sixteen_bit_load - (weights_in_a_sum / 2));
    round_to_bytes(values, step, 0, out);
    steps_[row] = (step / hadamard_size) + zero_or_nan;
    offsets_[row] = zero_point * std::reduce(out, out + values.size(), 0);
  }

  void multiply_block(const DenseRows& in, const DenseRows& out, const float* bias,
                      Index first) const {
    thread_local std::vector<float> values;
    thread_local hwy::AlignedVector<std::uint8_t> bytes;
    thread_local hwy::AlignedVector<std::int32_t> sums;
    values.resize(in.width);
    bytes.resize(std::max<std::size_t>(bytes.size(), block_rows * in.width));
    sums.resize(std::max<std::size_t>(sums.size(), block_rows * columns_));

    const Index rows = std::min(block_rows, in.count - first);
    std::array<float, block_rows> steps{};
    for (Index row = 0; row < rows; ++row) {
      steps[row] = spread(in[first + row], values) / (zero_point - 1);
      round_to_bytes(values, steps[row], zero_point, &bytes[row * in.width]);
    }
    product_->multiply(bytes.data(), rows, sums.data());
    for (Index row = 0; row < rows; ++row) {
      across(out.width,
             [bias, step = splat(steps[row]), from = &sums[row * columns_], to = out[first + row],
              offsets = offsets_.data(), weight_steps = steps_.data()](auto lanes) {
               const auto exact = hn::Sub(hn::LoadU(integers, from + lanes.start),
                                          hn::LoadU(integers, offsets + lanes.start));
               lanes.store(hn::MulAdd(hn::ConvertTo(floats, exact),
                                      hn::Mul(lanes.load(weight_steps), step), lanes.load(bias)),
                           to);
             });
    }
  }

  const CpuKernels& kernels_;
  Index columns_;
  std::vector<float> steps_;           ///< By output, as are the next.
  std::vector<std::int32_t> offsets_;  ///< What the input's zero point adds.
  std::unique_ptr<IntegerProduct> product_;
};

std::unique_ptr<Int8Matrix> quantize_kernel(const CpuKernels& kernels, const at::Tensor& weights,
                                            bool by_onednn) {
  return std::make_unique<QuantizedMatrix>(kernels, weights, by_onednn);
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(quantize_kernel);

std::unique_ptr<Int8Matrix> CpuKernels::quantize(const at::Tensor& weights) const {
  return HWY_DYNAMIC_DISPATCH(quantize_kernel)(
      *this, weights, products_ == CpuProducts::onednn || onednn::has_vnni());
}

}  // namespace domsweep::nn::ops
#endif
