#include <ATen/ops/empty_like.h>

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/ops/cpu/attention.cpp"
#include <hwy/foreach_target.h>

#include "nn/ops/cpu/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace domsweep::nn::ops::HWY_NAMESPACE {
namespace {

/// One attention head on one sequence.
struct Head {
  View queries;
  View keys;
  View values;
  View context;  ///< The output, or its gradient.
  Index first_query;
  Index first_mask_column;
  Index index;
  Index sequence;

  float score_scale() const { return 1 / std::sqrt(static_cast<float>(queries.columns)); }
};

struct Scratch {
  Tile queries;
  Tile context;
  Tile operand;
  Tile probabilities;
  Tile score_gradients;
  Tile product;
};

void for_each_head(const Attention& attention, const at::Tensor& context, const auto& visit) {
  const DenseRows queries(attention.inputs.queries);
  const DenseRows keys_values(attention.inputs.keys_values);
  const DenseRows contexts(context);
  const auto* query_offsets = attention.query_spans.offsets.const_data_ptr<std::int32_t>();
  const auto* key_offsets = attention.key_spans.offsets.const_data_ptr<std::int32_t>();
  const Index sequences = attention.key_spans.offsets.size(0) - 1;
  const Index head_width = queries.width / attention.heads;

  // Heads vary slowest, so each thread gets the same mix of long and short sequences.
  at::parallel_for(0, attention.heads * sequences, 1, [&](Index begin, Index end) {
    thread_local Scratch scratch;
    for (Index item = begin; item < end; ++item) {
      const Index head = item / sequences;
      const Index sequence = item % sequences;
      const auto part = [&](const DenseRows& rows, const std::int32_t* offsets, Index column = 0) {
        return View{rows[offsets[sequence]] + column + (head * head_width),
                    offsets[sequence + 1] - offsets[sequence], head_width, rows.width};
      };
      visit(Head{.queries = part(queries, query_offsets),
                 .keys = part(keys_values, key_offsets),
                 .values = part(keys_values, key_offsets, queries.width),
                 .context = part(contexts, query_offsets),
                 .first_query = query_offsets[sequence],
                 .first_mask_column = head * MaskKeys::columns_per_head,
                 .index = head,
                 .sequence = sequence},
            scratch);
    }
  });
}

void softmax(float* scores, Index count, float scale) {
  constexpr float nothing = -std::numeric_limits<float>::infinity();
  Floats largest = splat(nothing);
  across(count, [&](auto lanes) { largest = hn::Max(largest, lanes.load(scores, nothing)); });
  largest = hn::MaxOfLanes(floats, largest);

  Floats sum = splat(0);
  across(count, [&](auto lanes) {
    const Floats weight =
        exp_of_negative(hn::Mul(hn::Sub(lanes.load(scores, nothing), largest), splat(scale)));
    lanes.store(weight, scores);
    sum = hn::Add(sum, weight);
  });
  const Floats inverse = splat(1 / total(sum));
  across(count, [&](auto lanes) { lanes.store(hn::Mul(lanes.load(scores), inverse), scores); });
}

/// Adds `factor` times one row to another.
void add_row(float* sums, const float* values, Index count, float factor) {
  across(count, [&](auto lanes) {
    lanes.store(hn::MulAdd(lanes.load(values), splat(factor), lanes.load(sums)), sums);
  });
}

/// In a table shaped like the attention's bias, the value for the head's first query and key.
float* no_distance(const at::Tensor& table, const Head& head) {
  return table.data_ptr<float>() + (head.index * table.stride(-2)) + (table.size(-1) / 2);
}

void compute_probabilities(const Head& head, const at::Tensor& bias, Scratch& scratch) {
  scratch.queries.load(head.queries);
  scratch.operand.load(head.keys.transposed());
  scratch.probabilities.multiply(scratch.queries.view(), scratch.operand);
  const float* biases = bias.defined() ? no_distance(bias, head) : nullptr;
  for (Index row = 0; row < head.queries.rows; ++row) {
    if (biases != nullptr)
      add_row(scratch.probabilities[row], biases - row, head.keys.rows, 1 / head.score_scale());
    softmax(scratch.probabilities[row], head.keys.rows, head.score_scale());
  }
}

void attend_kernel(const Attention& attention, const at::Tensor& context) {
  const DropoutMask mask(attention.dropout);
  for_each_head(attention, context, [&](const Head& head, Scratch& scratch) {
    compute_probabilities(head, attention.bias, scratch);
    for (Index row = 0; attention.dropout.rate > 0 && row < head.queries.rows; ++row) {
      across(head.keys.rows, [&, probabilities = scratch.probabilities[row]](auto lanes) {
        const Floats kept =
            mask.factors(head.first_query + row, head.first_mask_column + lanes.start);
        lanes.store(hn::Mul(lanes.load(probabilities), kept), probabilities);
      });
    }
    scratch.operand.load(head.values);
    scratch.product.multiply(scratch.probabilities.view(), scratch.operand);
    scratch.product.store(head.context);
  });
}

/// Takes one query's gradients back through dropout and softmax, and applies the dropout to its
/// probabilities.
void softmax_backward(const Head& head, Index row, const DropoutMask& mask, Scratch& scratch) {
  float* probabilities = scratch.probabilities[row];
  float* gradients = scratch.score_gradients[row];
  const auto kept = [&](auto lanes) {
    return mask.factors(head.first_query + row, head.first_mask_column + lanes.start);
  };
  Floats sum = splat(0);
  across(head.keys.rows, [&](auto lanes) {
    sum = hn::MulAdd(hn::Mul(lanes.load(probabilities), kept(lanes)), lanes.load(gradients), sum);
  });
  const Floats expected = splat(total(sum));
  const Floats scale = splat(head.score_scale());
  across(head.keys.rows, [&](auto lanes) {
    const Floats probability = lanes.load(probabilities);
    const Floats factors = kept(lanes);
    const Floats centred = hn::MulSub(lanes.load(gradients), factors, expected);
    lanes.store(hn::Mul(hn::Mul(probability, centred), scale), gradients);
    lanes.store(hn::Mul(probability, factors), probabilities);
  });
}

void attend_backward_kernel(const Attention& attention, const at::Tensor& gradient) {
  const DropoutMask mask(attention.dropout);
  // Each sequence has its own sums, so that their order never varies.
  const at::Tensor& bias_gradient = attention.bias_gradient;
  const at::Tensor bias_sums =
      bias_gradient.defined() ? bias_gradient.new_zeros({attention.key_spans.offsets.size(0) - 1,
                                                         attention.heads, bias_gradient.size(1)})
                              : at::Tensor();
  for_each_head(attention, gradient, [&](const Head& head, Scratch& scratch) {
    compute_probabilities(head, attention.bias, scratch);
    scratch.context.load(head.context);
    scratch.operand.load(head.values.transposed());
    scratch.score_gradients.multiply(scratch.context.view(), scratch.operand);
    for (Index row = 0; row < head.queries.rows; ++row) softmax_backward(head, row, mask, scratch);
    if (bias_sums.defined()) {
      float* sums = no_distance(bias_sums, head) + (head.sequence * bias_sums.stride(0));
      for (Index row = 0; row < head.queries.rows; ++row)
        add_row(sums - row, scratch.score_gradients[row], head.keys.rows, 1 / head.score_scale());
    }

    const auto store_product = [&](const View& left, Tile& right, const View& destination) {
      scratch.product.multiply(left, right);
      scratch.product.store(destination);
    };
    scratch.operand.load(head.keys);
    store_product(scratch.score_gradients.view(), scratch.operand, head.queries);
    store_product(scratch.score_gradients.view().transposed(), scratch.queries, head.keys);
    store_product(scratch.probabilities.view().transposed(), scratch.context, head.values);
  });
  if (bias_sums.defined()) bias_gradient.add_(bias_sums.sum(0));
}

}  // namespace
}  // namespace domsweep::nn::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace domsweep::nn::ops {

HWY_EXPORT(attend_kernel);
HWY_EXPORT(attend_backward_kernel);

Attended CpuKernels::attend(const Attention& attention) const {
  Attended result{.context = at::empty_like(attention.inputs.queries)};
  HWY_DYNAMIC_DISPATCH(attend_kernel)(attention, result.context);
  return result;
}

Projections CpuKernels::attend_backward(const Attention& attention, const Attended& /*forward*/,
                                        const at::Tensor& gradient) const {
  HWY_DYNAMIC_DISPATCH(attend_backward_kernel)(attention, gradient);
  return attention.inputs;
}

}  // namespace domsweep::nn::ops
#endif
