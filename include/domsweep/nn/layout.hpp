#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace domsweep::nn {

/// Where one parameter lies in a flat buffer.
struct Slot {
  std::int64_t offset = 0;
  std::vector<std::int64_t> shape;

  /// A view of this parameter's weights, or of its gradients.
  at::Tensor in(const at::Tensor& flat) const;
};

/// A flat fp32 buffer. On the host it asks for huge pages, which cost less to fault in and to walk.
at::Tensor zeroed_buffer(std::int64_t size, at::Device place = at::kCPU);

/// What a backward pass reads, and what it adds to.
struct Buffers {
  at::Tensor weights;  ///< In the working precision.
  at::Tensor
      gradients;  ///< In fp32. The loss follows them, so that one sum over ranks covers both.

  at::Tensor loss() const { return gradients[-1]; }
};

/// Told that the backward pass is done with all gradients from this offset on.
using OnFinal = std::function<void(std::int64_t offset)>;

/// Lays a model's parameters end to end. Models hold slots and no tensors, so weights, gradients
/// and moments are each one buffer, to be copied, stored or updated in one pass.
class Layout {
 public:
  enum class Start : unsigned char { normal, uniform, zeros, ones };

  enum class Source : unsigned char { checkpoint, checkpoint_if_there, fresh };

  static constexpr double bert_deviation = 0.02;

  struct Entry {
    std::string name;  ///< As in a Hugging Face checkpoint.
    Slot slot;
    Start start;
    double spread;  ///< The normal deviation, or the uniform bound.
    Source source;
  };

  /// The buffer's size is a multiple of `row_width`, so that it can be viewed as rows.
  explicit Layout(std::int64_t row_width) : row_width_(row_width) {}

  /// Parameters that a checkpoint holds apart, stacked along their first dimension.
  Slot add(const std::vector<std::string>& names, std::vector<std::int64_t> shape, Start start,
           double spread = bert_deviation);

  /// For the parameters added from now on.
  void take_from(Source source) { source_ = source; }

  const std::vector<Entry>& entries() const { return entries_; }
  std::int64_t row_width() const { return row_width_; }
  std::int64_t size() const;

 private:
  std::vector<Entry> entries_;
  std::int64_t row_width_;
  std::int64_t used_ = 0;
  Source source_ = Source::checkpoint;
};

}  // namespace domsweep::nn
