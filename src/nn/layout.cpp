#include "domsweep/nn/layout.hpp"

#include <ATen/ceil_div.h>
#include <ATen/ops/empty.h>
#include <c10/util/accumulate.h>
#include <sys/mman.h>

#include <memory>

namespace domsweep::nn {
namespace {

using at::round_up;

constexpr std::int64_t floats_per_cache_line = 16;

}  // namespace

at::Tensor zeroed_buffer(std::int64_t size, at::Device place) {
  constexpr std::size_t huge_page = 2 << 20;
  const at::Tensor buffer = at::empty({size}, place);
  void* start = buffer.data_ptr();
  std::size_t bytes = buffer.nbytes();
  if (place.is_cpu() && std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return buffer.zero_();
}

at::Tensor Slot::in(const at::Tensor& flat) const {
  return flat.narrow(0, offset, c10::multiply_integers(shape)).view(shape);
}

Slot Layout::add(const std::vector<std::string>& names, std::vector<std::int64_t> shape,
                 Start start, double spread) {
  used_ = round_up(used_, floats_per_cache_line);
  const std::int64_t first = used_;
  for (const std::string& name : names) {
    entries_.push_back({.name = name,
                        .slot = {used_, shape},
                        .start = start,
                        .spread = spread,
                        .source = source_});
    used_ += c10::multiply_integers(shape);
  }
  shape.front() *= std::ssize(names);
  return {.offset = first, .shape = std::move(shape)};
}

std::int64_t Layout::size() const { return round_up(used_, row_width_); }

}  // namespace domsweep::nn
