#include "domsweep/nn/tensor_names.hpp"

#include <array>

namespace domsweep::nn {
namespace {

/// By architecture.
constexpr std::array<std::string_view, 3> prefixes{"bert.", "roberta.", "distilbert."};

/// Theirs, then ours. Where one of ours holds another, it comes first.
constexpr std::array<std::array<std::string_view, 2>, 9> distilbert_parts{
    {{"transformer.layer.", "encoder.layer."},
     {".q_lin.", ".self.query."},
     {".k_lin.", ".self.key."},
     {".v_lin.", ".self.value."},
     {".attention.out_lin.", ".attention.output.dense."},
     {".sa_layer_norm.", ".attention.output.LayerNorm."},
     {".ffn.lin1.", ".intermediate.dense."},
     {".ffn.lin2.", ".output.dense."},
     {".output_layer_norm.", ".output.LayerNorm."}}};

void replace(std::string& name, std::string_view from, std::string_view to) {
  if (const std::size_t at = name.find(from); at != std::string::npos)
    name.replace(at, from.size(), to);
}

}  // namespace

std::string our_name(std::string theirs) {
  for (const std::string_view prefix : prefixes) {
    if (theirs.starts_with(prefix)) theirs.erase(0, prefix.size());
  }
  replace(theirs, "LayerNorm.gamma", "LayerNorm.weight");
  replace(theirs, "LayerNorm.beta", "LayerNorm.bias");
  for (const auto& [from, to] : distilbert_parts) replace(theirs, from, to);
  return theirs;
}

std::string transformers_name(std::string ours, Architecture architecture) {
  if (architecture == Architecture::roberta) {
    replace(ours, "classifier.", "classifier.out_proj.");
    replace(ours, "pooler.", "classifier.");
  } else if (architecture == Architecture::distilbert) {
    replace(ours, "pooler.dense.", "pre_classifier.");
    for (const auto& [to, from] : distilbert_parts) replace(ours, from, to);
  }
  replace(ours, "tagger.", "classifier.");
  const bool of_head = ours.find("classifier.") != std::string::npos || ours.starts_with("qa_");
  return of_head ? ours : std::string(prefixes.at(static_cast<std::size_t>(architecture))) + ours;
}

}  // namespace domsweep::nn
