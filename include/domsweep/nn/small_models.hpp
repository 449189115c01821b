#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "domsweep/nn/model.hpp"

/// The untrained models of Zhou et al. They run on CPUs alone.
namespace domsweep::nn {

struct SmallConfig {
  std::int64_t classes = 0;
  float dropout = 0;

  std::int64_t vocabulary = 0;
  std::int64_t word_width = 300;

  // An image is a sequence whose tokens are its pixels, from 0 to 255.
  std::int64_t image_height = 0;
  std::int64_t image_width = 0;
};

/// Anything less leaves no pixel after the two convolutions.
inline constexpr std::int64_t least_image_side = 16;

struct SmallKind {
  std::string_view name;
  std::string_view task;
  double flops_per_token;  ///< Roughly, of a forward pass.
  std::unique_ptr<Model> (*make)(const SmallConfig&);
};

/// A task's first is the paper's main one.
std::span<const SmallKind> small_kinds();

/// Null for any other model.
const SmallKind* find_small_kind(std::string_view name);

}  // namespace domsweep::nn
