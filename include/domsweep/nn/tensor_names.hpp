#pragma once

#include <string>

#include "domsweep/nn/architecture.hpp"

/// We name parameters as BERT does today, with no prefix, whatever the architecture.
namespace domsweep::nn {

std::string our_name(std::string theirs);

/// In transformers' model for the same task.
std::string transformers_name(std::string ours, Architecture architecture);

}  // namespace domsweep::nn
