#pragma once

#include <ATen/core/Tensor.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "domsweep/nn/mixed.hpp"

/// All that differs between devices: the fused operations that ATen lacks, each beside its
/// gradient. Activations are [tokens, width], in the device's working precision. The residual
/// stream, its gradient and the gradients of parameters are fp32.
namespace domsweep::nn::ops {

inline constexpr int widest_encoder_on_gpu = 4096;
inline constexpr int widest_head_on_gpu = 128;

/// A dropout mask, as a function of (row key, site, column). Nothing is stored, so the backward
/// pass draws the same mask again, and an example's mask does not depend on its batch.
struct Dropout {
  at::Tensor row_keys;  ///< int32 [rows]. Unused when the rate is 0.
  std::uint32_t site = 0;
  float rate = 0;
};

/// A LayerNorm's parameters, or their gradients.
struct Affine {
  at::Tensor scale;
  at::Tensor shift;  ///< May be undefined.
};

struct Normalized {
  Mixed output;
  at::Tensor standardized;       ///< Before scale and shift.
  at::Tensor inverse_deviation;  ///< fp32 [rows]
  at::Tensor sum;  ///< fp32: LayerNorm's input. Defined only if the residual stream bypasses it.
};

/// Of a `Normalized`, in fp32.
struct NormalizedGradients {
  at::Tensor output;
  at::Tensor sum;
};

struct AddNormGradients {
  at::Tensor branch;
  at::Tensor residual;
};

/// What LayerNorm's backward pass adds to.
struct AddNormSums {
  Affine affine;
  at::Tensor branch_bias;  ///< Of the layer that made the branch. May be undefined.
};

/// Which rows belong to each of the sequences that lie end to end in a batch.
struct Spans {
  at::Tensor offsets;  ///< int32 [sequences + 1]
  at::Tensor owners;   ///< int32 [rows]: each row's sequence.
  std::int64_t longest = 0;
};

/// Attention's inputs, or their gradients.
struct Projections {
  at::Tensor queries;      ///< [queries, width]
  at::Tensor keys_values;  ///< [tokens, 2 x width]
  at::Tensor joined;       ///< Defined if those two are its columns.

  static Projections split(const at::Tensor& joined) {
    const std::int64_t width = joined.size(1) / 3;
    return {joined.slice(1, 0, width), joined.slice(1, width), joined};
  }

  template <class Function>
  Projections map(const Function& function) const {
    return joined.defined() ? split(function(joined))
                            : Projections{function(queries), function(keys_values)};
  }
};

/// Attention within each sequence.
struct Attention {
  Projections inputs;
  Spans query_spans;
  Spans key_spans;
  std::int64_t heads = 1;
  Dropout dropout;  ///< Of the probabilities, with a key per query.

  /// Added to the scores, if defined. fp32 [heads, 2 x longest - 1], by a key's position less its
  /// query's, with 0 in the middle.
  at::Tensor bias;
  at::Tensor bias_gradient;  ///< The backward pass adds to it, if it is defined.

  std::int64_t head_width() const { return inputs.queries.size(1) / heads; }
};

struct Attended {
  at::Tensor context;
  at::Tensor log_sums;  ///< On a GPU, fp32 [heads, queries]: the log of softmax's denominator.
};

struct AdamState {
  // Each is [rows, width], and the first rows are the vocabulary's.
  Mixed weights;
  at::Tensor gradients;
  at::Tensor first_moments;
  at::Tensor second_moments;

  std::int64_t vocabulary = 0;
  at::Tensor words;  ///< int64: those to update. The others have no gradient.

  /// On a GPU, bool [rows]: gradients that the next step overwrites, and that need no clearing.
  at::Tensor overwritten_rows;
};

struct AdamStep {
  float beta1;
  float beta2;
  float epsilon;
  float step_size;          ///< The learning rate over the first moment's bias correction.
  float second_correction;  ///< One over the root of the second moment's bias correction.
};

/// A row that the latest steps may have skipped.
struct Lag {
  std::int64_t row;
  std::size_t steps;
};

/// Records work, to replay it without the cost of launching each kernel.
class Recorder {
 public:
  virtual ~Recorder() = default;

  /// The work is not done until the result is called, which only this recorder's life allows.
  virtual std::function<void()> record(const std::function<void()>& work) = 0;
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  /// result = left x right + addend. The factors may be transposed views. The addend may be one
  /// row, the result itself, or undefined. The result may be fp32 when the factors are not.
  virtual void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
                        const at::Tensor& addend) const = 0;

  /// Of a dense layer's [outputs, inputs] weights. Only a CPU has it.
  virtual std::unique_ptr<Int8Matrix> quantize(const at::Tensor& /*weights*/) const {
    return nullptr;
  }

  virtual void add_column_sums(const at::Tensor& sums, const at::Tensor& matrix) const {
    sums.add_(matrix.sum(0, false, at::kFloat));
  }

  /// In place, on fp32. It is linear, so it is its own backward pass.
  virtual void apply_dropout(const at::Tensor& values, const Dropout& dropout) const = 0;

  virtual at::Tensor gelu(const at::Tensor& input) const = 0;

  /// Turns the output's `gradient` into the input's, and `input` into gelu(input): the next layer's
  /// weight gradient needs that, and computing it here is cheaper than keeping it. Adds the new
  /// gradient's column sums to `bias_gradient`.
  virtual void gelu_backward(const at::Tensor& input, const at::Tensor& gradient,
                             const at::Tensor& bias_gradient) const = 0;

  /// gelu(left half) x right half.
  virtual at::Tensor geglu(const at::Tensor& input) const = 0;

  /// Turns `input` into its gradient, and the output's `gradient` into geglu(input).
  virtual void geglu_backward(const at::Tensor& input, const at::Tensor& gradient) const = 0;

  /// Rotary positions, in place: each head's first half is turned against its second. The rows of
  /// `rotations` are by position, cosines and then sines. A direction of -1 is the backward pass.
  virtual void rotate(const at::Tensor& heads, const at::Tensor& positions,
                      const at::Tensor& rotations, float direction) const = 0;

  /// LayerNorm(dropout(branch) + residual). The branch comes in as `result.standardized`.
  virtual void add_norm(const Normalized& result, const at::Tensor& residual, const Affine& affine,
                        float epsilon, const Dropout& dropout) const = 0;

  /// Turns `gradients.output` into the residual's and `forward.standardized` into the branch's.
  virtual void add_norm_backward(const NormalizedGradients& gradients, const Normalized& forward,
                                 const at::Tensor& scale, const AddNormSums& sums,
                                 const Dropout& dropout) const = 0;

  virtual Attended attend(const Attention& attention) const = 0;

  /// May overwrite the queries, keys and values. The probabilities are computed again, so memory
  /// stays linear in the sequence length.
  virtual Projections attend_backward(const Attention& attention, const Attended& forward,
                                      const at::Tensor& gradient) const = 0;

  /// A scalar, on the device.
  virtual at::Tensor gradient_norm(const AdamState& state) const = 0;

  /// Also clears the gradients, in the same pass over memory.
  virtual void adam_update(const AdamState& state, const at::Tensor& gradient_scale,
                           const AdamStep& step) const = 0;

  /// For kernels that skip rows: takes the last steps of `history` on these, with no gradient.
  virtual void adam_catch_up(const AdamState& /*state*/, std::span<const Lag> /*lags*/,
                             std::span<const AdamStep> /*history*/) const {}

  /// Whether queries, keys and values should come from one product. A CPU gains nothing by it.
  virtual bool joins_projections() const { return false; }

  /// Null where launching a kernel costs next to nothing.
  virtual std::unique_ptr<Recorder> make_recorder() const { return nullptr; }
};

/// While one lives, this thread gets each device's fp32 kernels, whatever its working precision.
class Fp32Products {
 public:
  Fp32Products() { ++depth; }
  Fp32Products(const Fp32Products&) = delete;
  Fp32Products& operator=(const Fp32Products&) = delete;
  ~Fp32Products() { --depth; }

  static bool are_wanted() { return depth > 0; }

 private:
  static inline thread_local int depth = 0;
};

/// A task that is running in this process. The CPU's threads are shared evenly among all such, and
/// anew at each matrix product, so the last task of a job has them all.
class RunningTask {
 public:
  RunningTask() { ++running; }
  RunningTask(const RunningTask&) = delete;
  RunningTask& operator=(const RunningTask&) = delete;
  ~RunningTask() { --running; }

  static int count() { return running; }

 private:
  static inline std::atomic<int> running = 0;
};

/// Opening a device does this, while no other thread computes.
void install(at::DeviceType type, std::shared_ptr<const Kernels> working,
             std::shared_ptr<const Kernels> in_fp32);

/// The kernels of the device that holds this tensor.
const Kernels& on(const at::Tensor& tensor);

}  // namespace domsweep::nn::ops
