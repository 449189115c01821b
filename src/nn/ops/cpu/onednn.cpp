// oneDNN may split a sum among its threads. So each product here is cut into fixed blocks, and
// oneDNN gets one thread for each, which keeps the result the same at any number of threads.

#include "onednn.hpp"

#include <ATen/Parallel.h>
#include <omp.h>

#include <array>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>

namespace domsweep::nn::ops::onednn {
namespace {

using Type = dnnl::memory::data_type;
using Format = dnnl::memory::format_tag;

class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

bool has(dnnl::cpu_isa wanted) {
  const auto bits = static_cast<unsigned>(wanted);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
}

dnnl::memory memory_at(const dnnl::memory::desc& layout, const void* data) {
  return {layout, engine(), const_cast<void*>(data)};  // NOLINT(*-const-cast): it takes no const.
}

/// Several threads may run one at once.
class Matmul {
 public:
  Matmul(const dnnl::memory::desc& left, const dnnl::memory::desc& right,
         const dnnl::memory::desc& result, dnnl::primitive_attr attributes = {}) {
    const OneThread alone;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    plan_ = {engine(), left, right, result, attributes};
    primitive_ = dnnl::matmul(plan_);
  }

  dnnl::memory::desc right_layout() const { return plan_.weights_desc(); }

  void run(const void* left, const void* right, void* result) const {
    const OneThread alone;
    thread_local dnnl::stream stream(engine());
    thread_local std::vector<std::byte> scratch;
    scratch.resize(std::max(scratch.size(), plan_.scratchpad_desc().get_size()));
    primitive_.execute(stream,
                       {{DNNL_ARG_SRC, memory_at(plan_.src_desc(), left)},
                        {DNNL_ARG_WEIGHTS, memory_at(right_layout(), right)},
                        {DNNL_ARG_DST, memory_at(plan_.dst_desc(), result)},
                        {DNNL_ARG_SCRATCHPAD, memory_at(plan_.scratchpad_desc(), scratch.data())}});
    stream.wait();
  }

 private:
  dnnl::matmul::primitive_desc plan_;
  dnnl::matmul primitive_;
};

dnnl::memory::desc layout_of(const at::Tensor& matrix, Type type = Type::f32) {
  return {matrix.sizes().vec(), type, matrix.strides().vec()};
}

void add_product(const at::Tensor& sums, const at::Tensor& left, const at::Tensor& right) {
  constexpr std::size_t most_shapes = 1024;
  const std::array shape{sums.size(0),   sums.size(1),    left.size(1),    left.stride(0),
                         left.stride(1), right.stride(0), right.stride(1), sums.stride(0)};
  thread_local std::map<std::decay_t<decltype(shape)>, Matmul> known;
  if (!known.contains(shape)) {
    if (known.size() == most_shapes) known.clear();
    dnnl::post_ops adding;
    adding.append_sum();
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(adding);
    attributes.set_fpmath_mode(dnnl::fpmath_mode::bf16);
    known.try_emplace(shape, layout_of(left), layout_of(right), layout_of(sums), attributes);
  }
  known.at(shape).run(left.const_data_ptr(), right.const_data_ptr(), sums.data_ptr());
}

class PackedProduct final : public IntegerProduct {
 public:
  explicit PackedProduct(const at::Tensor& weights)
      : matmul_({{block_rows, weights.size(1)}, Type::u8, Format::ab},
                {{weights.size(1), weights.size(0)}, Type::s8, Format::any},
                {{block_rows, weights.size(0)}, Type::s32, Format::ab}),
        packed_(matmul_.right_layout(), engine()) {
    dnnl::memory plain = memory_at(layout_of(weights.t(), Type::s8), weights.const_data_ptr());
    dnnl::stream stream(engine());
    dnnl::reorder(plain, packed_).execute(stream, plain, packed_);
    stream.wait();
  }

  void multiply(const std::uint8_t* left, std::int64_t /*rows*/,
                std::int32_t* sums) const override {
    matmul_.run(left, packed_.get_data_handle(), sums);
  }

 private:
  Matmul matmul_;
  dnnl::memory packed_;
};

}  // namespace

bool has_amx() { return has(dnnl::cpu_isa::avx512_core_amx); }
bool has_vnni() { return has(dnnl::cpu_isa::avx512_core_vnni) || has(dnnl::cpu_isa::avx2_vnni); }

void multiply(const at::Tensor& result, const at::Tensor& left, const at::Tensor& right,
              const at::Tensor& addend) {
  constexpr std::int64_t side = 384;
  const std::vector<at::Tensor> strips = left.split(side, 0);
  const std::vector<at::Tensor> panels = right.split(side, 1);
  const std::int64_t across = std::ssize(panels);
  result.copy_(addend);
  at::parallel_for(0, std::ssize(strips) * across, 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t block = begin; block < end; ++block) {
      const at::Tensor& strip = strips[block / across];
      const at::Tensor& panel = panels[block % across];
      add_product(result.narrow(0, block / across * side, strip.size(0))
                      .narrow(1, block % across * side, panel.size(1)),
                  strip, panel);
    }
  });
}

std::unique_ptr<IntegerProduct> make_integer_product(const at::Tensor& weights) {
  return std::make_unique<PackedProduct>(weights);
}

}  // namespace domsweep::nn::ops::onednn
