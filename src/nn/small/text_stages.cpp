#include <ATen/ops/_unique.h>
#include <ATen/ops/cat.h>

#include "domsweep/nn/host_tensors.hpp"
#include "nn/small/lstm.hpp"
#include "nn/small/stages.hpp"

namespace domsweep::nn::small {
namespace {

using ops::RowLink;

/// On TOPv2, smaller vectors learn markedly less from few rows.
constexpr double word_deviation = 0.4;

/// From each token's row to its sequence's.
std::vector<RowLink> links_to_means(const Batch& batch) {
  const auto offsets = values_in<std::int32_t>(batch.all_tokens.spans.offsets);
  std::vector<RowLink> links;
  links.reserve(offsets.back());
  for (std::int32_t sequence = 0; sequence < count_sequences(batch); ++sequence) {
    const float share = 1 / static_cast<float>(offsets[sequence + 1] - offsets[sequence]);
    for (std::int32_t token = offsets[sequence]; token < offsets[sequence + 1]; ++token)
      links.push_back({.to = sequence, .from = token, .factor = share});
  }
  return links;
}

at::Tensor sum_rows(const at::Tensor& source, std::int64_t rows, std::span<const RowLink> links,
                    ops::Way way) {
  at::Tensor sums = source.new_zeros({rows, source.size(1)});
  ops::add_rows(sums, source, links, way);
  return sums;
}

/// Its output has `rows` of the input's width, which are then joined into `columns`.
Passed linked(const at::Tensor& input, std::vector<RowLink> links, std::int64_t rows,
              std::int64_t columns) {
  at::Tensor output = sum_rows(input, rows, links, ops::Way::forward).view({-1, columns});
  return {std::move(output),
          [links = std::move(links), input](const Buffers&, const at::Tensor& gradient) {
            return sum_rows(gradient.view({-1, input.size(1)}), input.size(0), links,
                            ops::Way::backward);
          }};
}

Slot add_words(Layout& layout, const SmallConfig& config) {
  return layout.add({"words"}, {config.vocabulary, config.word_width}, Layout::Start::normal,
                    word_deviation);
}

Stage look_up_words(const Slot& table, bool mean) {
  return [table, mean](const Flow& flow) -> Passed {
    std::vector<RowLink> links = links_to_means(flow.batch);
    const auto words = values_in<std::int32_t>(flow.batch.tokens);
    for (RowLink& link : links) {
      link = mean ? RowLink{link.to, words[link.from], link.factor}
                  : RowLink{link.from, words[link.from], 1};
    }
    const std::int64_t rows = mean ? count_sequences(flow.batch) : std::ssize(words);
    at::Tensor vectors = sum_rows(table.in(flow.weights), rows, links, ops::Way::forward);
    return {std::move(vectors),
            [table, links = std::move(links)](const Buffers& buffers, const at::Tensor& gradient) {
              ops::add_rows(table.in(buffers.gradients), gradient, links, ops::Way::backward);
              return at::Tensor();
            }};
  };
}

}  // namespace

Stage word_vectors(Layout& layout, const SmallConfig& config) {
  return look_up_words(add_words(layout, config), false);
}

Stage mean_word_vector(Layout& layout, const SmallConfig& config) {
  return look_up_words(add_words(layout, config), true);
}

Passed mean_over_tokens(const Flow& flow) {
  return linked(flow.input, links_to_means(flow.batch), count_sequences(flow.batch),
                flow.input.size(1));
}

Passed with_neighbours(const Flow& flow) {
  const auto owners = values_in<std::int32_t>(flow.batch.all_tokens.spans.owners);
  std::vector<RowLink> links;
  for (std::int32_t token = 0; token < std::ssize(owners); ++token) {
    for (const std::int32_t place : {0, 1, 2}) {
      const std::int32_t other = token + place - 1;
      if (other >= 0 && other < std::ssize(owners) && owners[other] == owners[token])
        links.push_back({.to = (3 * token) + place, .from = other, .factor = 1});
    }
  }
  return linked(flow.input, std::move(links), 3 * std::ssize(owners), 3 * flow.input.size(1));
}

Stage bilstm_on_words(Layout& layout, const SmallConfig& config) {
  constexpr std::int64_t width = bilstm_width / 2;
  const Slot table = add_words(layout, config);
  const Lstm forwards(layout, "forwards", config.word_width, width);
  const Lstm backwards(layout, "backwards", config.word_width, width);

  return [=](const Flow& flow) -> Passed {
    const auto [words, rows] =
        at::_unique(flow.batch.tokens, /*sorted=*/true, /*return_inverse=*/true);
    const Lstm::Inputs inputs{table.in(flow.weights).index_select(0, words), rows};
    const Lstm::Run first = forwards.forward(flow.weights, {flow.batch, false}, inputs);
    const Lstm::Run second = backwards.forward(flow.weights, {flow.batch, true}, inputs);
    return {at::cat({first.output(), second.output()}, 1),
            [=, words = words](const Buffers& buffers, const at::Tensor& gradient) {
              const at::Tensor d_words =
                  forwards.backward(buffers, first, gradient.narrow(1, 0, width));
              d_words.add_(backwards.backward(buffers, second, gradient.narrow(1, width, width)));
              table.in(buffers.gradients).index_add_(0, words, d_words);
              return at::Tensor();
            }};
  };
}

}  // namespace domsweep::nn::small
