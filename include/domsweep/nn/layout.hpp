#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "domsweep/nn/mixed.hpp"

namespace domsweep::nn {

/// Where one parameter lies in a flat buffer.
struct Slot {
  std::int64_t offset = 0;
  std::vector<std::int64_t> shape;

  std::int64_t size() const;

  /// A view of this parameter's weights, or of its gradients.
  at::Tensor in(const at::Tensor& flat) const;
};

/// A flat fp32 buffer. On the host it asks for huge pages, which cost less to fault in and to walk.
/// Its first `sparse` values are instead given memory only where they are used.
at::Tensor zeroed_buffer(std::int64_t size, at::Device place = at::kCPU, std::int64_t sparse = 0);

/// What a backward pass reads, and what it adds to.
struct Buffers {
  Mixed weights;
  at::Tensor gradients;  ///< fp32. The loss follows them, so that one sum over ranks covers both.

  /// The gradients of the layout's matrices are written and not added to. In a step's first pass,
  /// that spares clearing and reading them.
  bool overwrite_matrices = false;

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
    bool is_matrix = false;
    std::int64_t stored_offset = slot.offset;
  };

  /// The buffer's size is a multiple of `row_width`, so that it can be viewed as rows.
  explicit Layout(std::int64_t row_width) : row_width_(row_width) {}

  /// Parameters that a checkpoint holds apart, stacked along their first dimension.
  Slot add(const std::vector<std::string>& names, std::vector<std::int64_t> shape, Start start,
           double spread = bert_deviation);

  /// The weights of a dense layer that a pass uses once.
  Slot add_matrix(const std::vector<std::string>& names, std::vector<std::int64_t> shape);

  /// Lays neighbouring parameters end to end in this order. The first stays where it is.
  void reorder(std::initializer_list<Slot*> slots);

  /// The store keeps parameters where they were added, whatever was reordered.
  std::vector<float> to_stored(const at::Tensor& flat) const;
  at::Tensor from_stored(std::span<const float> stored, at::Device place = at::kCPU) const;

  /// For a checkpoint that holds every parameter, under these names.
  Layout as_saved(const std::function<std::string(const std::string&)>& rename) const;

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
