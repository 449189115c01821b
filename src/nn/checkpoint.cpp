#include "domsweep/nn/checkpoint.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/from_blob.h>
#include <c10/util/accumulate.h>
#include <fmt/ranges.h>

#include <array>
#include <cstring>
#include <deque>
#include <optional>
#include <utility>

#include "domsweep/core/json.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/nn/tensor_names.hpp"

namespace domsweep::nn {
namespace {

constexpr std::uint64_t max_header_bytes = 100'000'000;  // The format's own limit.

std::optional<at::ScalarType> scalar_type(std::string_view dtype) {
  if (dtype == "F32") return at::kFloat;
  if (dtype == "F16") return at::kHalf;
  if (dtype == "BF16") return at::kBFloat16;
  return std::nullopt;
}

}  // namespace

Checkpoint::Checkpoint(fs::path index, const std::vector<fs::path>& shards)
    : file_(std::move(index)) {
  for (const fs::path& file : shards) {
    add_shard(file);
    digest_ = shards_.size() == 1 ? shards_[0].digest : digest_of(digest_, shards_.back().digest);
  }
}

void Checkpoint::add_shard(const fs::path& file) {
  const MappedFile mapped(file);
  const std::string_view bytes = mapped.bytes();
  std::uint64_t header_size = max_header_bytes + 1;
  if (bytes.size() >= sizeof header_size)
    std::memcpy(&header_size, bytes.data(), sizeof header_size);
  const std::size_t data_start = sizeof header_size + header_size;
  if (header_size > max_header_bytes || data_start > bytes.size()) {
    throw InputError("{}: not a safetensors file, or cut off; download it again", file.string());
  }
  interpret_json(bytes.substr(sizeof header_size, header_size), file, [&](const Json& header) {
    for (const auto& [name, tensor] : header.items()) {
      if (name == "__metadata__") continue;
      const auto [begin, end] = tensor.at("data_offsets").get<std::array<std::size_t, 2>>();
      if (begin > end || end > bytes.size() - data_start) {
        throw InputError("{}: tensor {} lies past the end of the file; download it again",
                         file.string(), quote(name));
      }
      tensors_[our_name(name)] = {.dtype = tensor.at("dtype"),
                                  .shape = tensor.at("shape"),
                                  .shard = shards_.size(),
                                  .begin = data_start + begin,
                                  .end = data_start + end};
    }
  });
  shards_.push_back({file, digest_bytes(bytes)});
}

const Checkpoint::Stored& Checkpoint::find(const Layout::Entry& entry) const {
  const auto found = tensors_.find(entry.name);
  if (found == tensors_.end()) {
    throw InputError("{}: tensor {} is missing", file_.string(), entry.name);
  }
  const Stored& stored = found->second;
  if (stored.shape != entry.slot.shape) {
    throw InputError("{}: tensor {} has shape {}, but config.json implies {}", file_.string(),
                     entry.name, stored.shape, entry.slot.shape);
  }
  const auto type = scalar_type(stored.dtype);
  if (!type) {
    throw InputError("{}: tensor {} is {}; F32, F16 or BF16 would work", file_.string(), entry.name,
                     quote(stored.dtype));
  }
  const std::size_t needed = c10::multiply_integers(stored.shape) * c10::elementSize(*type);
  if (stored.end - stored.begin != needed) {
    throw InputError("{}: tensor {} has {} bytes, but its shape needs {}", file_.string(),
                     entry.name, stored.end - stored.begin, needed);
  }
  return stored;
}

bool Checkpoint::supplies(const Layout::Entry& entry) const {
  if (entry.source != Layout::Source::checkpoint_if_there)
    return entry.source == Layout::Source::checkpoint;
  // Half a layer is damage, and not a layer left out.
  const std::string layer = entry.name.substr(0, entry.name.rfind('.') + 1);
  const auto next = tensors_.lower_bound(layer);
  return next != tensors_.end() && next->first.starts_with(layer);
}

void Checkpoint::require(const Layout& layout) const {
  for (const auto& entry : layout.entries()) {
    if (supplies(entry)) find(entry);
  }
}

void Checkpoint::copy_into(const at::Tensor& weights, const Layout& layout) const {
  std::deque<MappedFile> mapped;
  for (const auto& [file, digest] : shards_) {
    if (digest_bytes(mapped.emplace_back(file).bytes()) != digest)
      throw Error("{} changed while the job ran; run the job again", file.string());
  }
  for (const auto& entry : layout.entries()) {
    if (!supplies(entry)) continue;
    const Stored& stored = find(entry);
    // The view is only read from.
    auto* data = const_cast<char*>(mapped[stored.shard].bytes().data() + stored.begin);
    entry.slot.in(weights).copy_(
        at::from_blob(data, stored.shape, at::TensorOptions().dtype(scalar_type(stored.dtype))));
  }
}

at::Tensor initial_weights(const Layout& layout, const Checkpoint* checkpoint, std::uint64_t seed) {
  at::Tensor weights = zeroed_buffer(layout.size());
  if (checkpoint != nullptr) checkpoint->copy_into(weights, layout);
  redraw_fresh_weights(weights, layout, checkpoint, seed);
  return weights;
}

void redraw_fresh_weights(const at::Tensor& weights, const Layout& layout,
                          const Checkpoint* checkpoint, std::uint64_t seed) {
  for (const auto& entry : layout.entries()) {
    if (checkpoint != nullptr && checkpoint->supplies(entry)) continue;
    const at::Tensor values = entry.slot.in(weights).cpu();  // So that all devices draw alike.
    const auto generator = at::detail::createCPUGenerator(Random(entry.name, seed).next());
    if (entry.start == Layout::Start::ones) values.fill_(1);
    if (entry.start == Layout::Start::normal) values.normal_(0, entry.spread, generator);
    if (entry.start == Layout::Start::uniform)
      values.uniform_(-entry.spread, entry.spread, generator);
    if (!weights.is_cpu()) entry.slot.in(weights).copy_(values);
  }
}

std::string to_safetensors(const std::map<std::string, at::Tensor>& tensors) {
  Json header{{"__metadata__", {{"format", "pt"}}}};
  std::size_t used = 0;
  for (const auto& [name, tensor] : tensors) {
    header[name] = {{"dtype", "F32"},
                    {"shape", tensor.sizes().vec()},
                    {"data_offsets", {used, used + tensor.nbytes()}}};
    used += tensor.nbytes();
  }
  std::string json = header.dump();
  const std::uint64_t header_size = (json.size() + 7) / 8 * 8;  // So that the data is aligned.
  json.resize(header_size, ' ');
  std::string bytes =
      std::string(reinterpret_cast<const char*>(&header_size), sizeof header_size) + json;
  bytes.reserve(bytes.size() + used);
  for (const auto& [name, tensor] : tensors)
    bytes.append(static_cast<const char*>(tensor.const_data_ptr()), tensor.nbytes());
  return bytes;
}

}  // namespace domsweep::nn
