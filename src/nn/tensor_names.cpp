#include "domsweep/nn/tensor_names.hpp"

namespace domsweep::nn {
namespace {

void replace(std::string& name, std::string_view from, std::string_view to) {
  if (const std::size_t at = name.find(from); at != std::string::npos)
    name.replace(at, from.size(), to);
}

}  // namespace

std::string our_name(std::string theirs) {
  replace(theirs, "LayerNorm.gamma", "LayerNorm.weight");
  replace(theirs, "LayerNorm.beta", "LayerNorm.bias");
  for (const Traits& traits : architectures()) {
    if (theirs.starts_with(traits.prefix)) theirs.erase(0, traits.prefix.size());
    for (const Renaming& part : traits.names) replace(theirs, part.theirs, part.ours);
  }
  return theirs;
}

std::string transformers_name(std::string ours, Architecture architecture) {
  const Traits& traits = traits_of(architecture);
  for (const auto& parts : {traits.head_names, traits.names}) {
    for (const Renaming& part : parts) replace(ours, part.ours, part.theirs);
  }
  replace(ours, "tagger.", "classifier.");
  const bool of_head = ours.find("classifier.") != std::string::npos || ours.starts_with("qa_") ||
                       ours.starts_with("head.");
  return of_head ? ours : std::string(traits.prefix) + ours;
}

}  // namespace domsweep::nn
