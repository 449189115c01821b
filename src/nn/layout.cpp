#include "domsweep/nn/layout.hpp"

#include <c10/util/accumulate.h>

namespace domsweep::nn {
namespace {

constexpr std::int64_t floats_per_cache_line = 16;

std::int64_t round_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace

at::Tensor Slot::in(const at::Tensor& flat) const {
  return flat.narrow(0, offset, c10::multiply_integers(shape)).view(shape);
}

Slot Layout::add(const std::vector<std::string>& names, std::vector<std::int64_t> shape,
                 Start start) {
  used_ = round_up(used_, floats_per_cache_line);
  const std::int64_t first = used_;
  for (const std::string& name : names) {
    entries_.push_back({.name = name, .slot = {used_, shape}, .start = start, .source = source_});
    used_ += c10::multiply_integers(shape);
  }
  shape.front() *= std::ssize(names);
  return {.offset = first, .shape = std::move(shape)};
}

std::int64_t Layout::size() const { return round_up(used_, row_width_); }

}  // namespace domsweep::nn
