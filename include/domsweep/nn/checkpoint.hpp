#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "domsweep/core/files.hpp"
#include "domsweep/core/hash.hpp"
#include "domsweep/nn/layout.hpp"

namespace domsweep::nn {

/// Pretrained weights in safetensors files. Each is mapped only while it is copied from, so
/// a node's ranks share one copy, in the page cache.
class Checkpoint {
 public:
  explicit Checkpoint(const fs::path& file) : Checkpoint(file, {file}) {}
  Checkpoint(fs::path index, const std::vector<fs::path>& shards);

  const Digest& digest() const { return digest_; }

  bool supplies(const Layout::Entry& entry) const;

  /// Throws InputError unless each entry that it must supply is here, in its shape.
  void require(const Layout& layout) const;

  void copy_into(const at::Tensor& weights, const Layout& layout) const;

 private:
  struct Stored {
    std::string dtype;
    std::vector<std::int64_t> shape;
    std::size_t shard = 0;
    std::size_t begin = 0;  ///< From the start of the file.
    std::size_t end = 0;
  };

  struct Shard {
    fs::path file;
    Digest digest;
  };

  void add_shard(const fs::path& file);
  const Stored& find(const Layout::Entry& entry) const;

  fs::path file_;
  std::vector<Shard> shards_;
  Digest digest_;
  std::map<std::string, Stored> tensors_;
};

/// Weights to start training from: the checkpoint's, if there is one, and the layout's start for
/// the rest.
at::Tensor initial_weights(const Layout& layout, const Checkpoint* checkpoint, std::uint64_t seed);

/// Draws only that rest again, in weights on any device.
void redraw_fresh_weights(const at::Tensor& weights, const Layout& layout,
                          const Checkpoint* checkpoint, std::uint64_t seed);

/// The tensors must be fp32, contiguous and on the host.
std::string to_safetensors(const std::map<std::string, at::Tensor>& tensors);

}  // namespace domsweep::nn
