#include "domsweep/nn/layout.hpp"

#include <ATen/ceil_div.h>
#include <ATen/ops/empty.h>
#include <c10/util/accumulate.h>
#include <sys/mman.h>

#include <memory>
#include <utility>

#include "domsweep/nn/host_tensors.hpp"

namespace domsweep::nn {
namespace {

using at::round_up;

constexpr std::int64_t floats_per_cache_line = 16;

}  // namespace

at::Tensor zeroed_buffer(std::int64_t size, at::Device place, std::int64_t sparse) {
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t largest_from_heap = 32 << 20;  // Which reuses pages, and so is faster.
  std::size_t bytes = size * sizeof(float);
  if (place.is_cpu() && sparse > 0 && bytes > largest_from_heap) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    TORCH_CHECK_WITH(OutOfMemoryError, pages != MAP_FAILED, "out of memory");
    madvise(pages, bytes, MADV_HUGEPAGE);
    madvise(pages, sparse * sizeof(float), MADV_NOHUGEPAGE);
    return at::from_blob(pages, {size}, [bytes](void* mapped) { munmap(mapped, bytes); });
  }
  const at::Tensor buffer = at::empty({size}, place);
  void* start = buffer.data_ptr();
  if (place.is_cpu() && std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return buffer.zero_();
}

std::int64_t Slot::size() const { return c10::multiply_integers(shape); }

at::Tensor Slot::in(const at::Tensor& flat) const {
  return flat.narrow(0, offset, size()).view(shape);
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

Slot Layout::add_matrix(const std::vector<std::string>& names, std::vector<std::int64_t> shape) {
  Slot slot = add(names, std::move(shape), Start::normal);
  for (Entry& entry : std::span(entries_).last(names.size())) entry.is_matrix = true;
  return slot;
}

void Layout::reorder(std::initializer_list<Slot*> slots) {
  std::int64_t next = (*slots.begin())->offset;
  for (Slot* slot : slots) {
    for (Entry& entry : entries_) {
      const std::int64_t within = entry.stored_offset - slot->offset;
      if (within >= 0 && within < slot->size()) entry.slot.offset = next + within;
    }
    slot->offset = std::exchange(next, next + slot->size());
  }
}

std::vector<float> Layout::to_stored(const at::Tensor& flat) const {
  std::vector<float> stored(size());
  const at::Tensor view = at::from_blob(stored.data(), {size()});
  for (const Entry& entry : entries_)
    Slot{entry.stored_offset, entry.slot.shape}.in(view).copy_(entry.slot.in(flat));
  return stored;
}

at::Tensor Layout::from_stored(std::span<const float> stored, at::Device place) const {
  at::Tensor flat = zeroed_buffer(size(), place);
  for (const Entry& entry : entries_)
    entry.slot.in(flat).copy_(Slot{entry.stored_offset, entry.slot.shape}.in(view_of(stored)));
  return flat;
}

Layout Layout::as_saved(const std::function<std::string(const std::string&)>& rename) const {
  Layout saved = *this;
  for (Entry& entry : saved.entries_) {
    entry.name = rename(entry.name);
    entry.source = Source::checkpoint;
  }
  return saved;
}

std::int64_t Layout::size() const { return round_up(used_, row_width_); }

}  // namespace domsweep::nn
