#pragma once

#include <functional>

#include "domsweep/core/files.hpp"
#include "domsweep/data/corpus.hpp"

/// MNIST's format. A file of images has its labels beside it, under "labels-idx1" in place of
/// "images-idx3".
namespace domsweep::data {

struct RawImage {
  ImageSize size;
  std::string_view pixels;
  int label;
  std::size_t number;  ///< From 1.
};

/// Throws InputError unless the images of this file are as large as all others.
void require_size(const fs::path& file, const ImageSize& found, const ImageSize& expected);

bool is_idx_labels(const fs::path& path);

/// Throws InputError.
void read_idx(const fs::path& images, const std::function<void(const RawImage&)>& sink);

}  // namespace domsweep::data
