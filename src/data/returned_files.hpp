#pragma once

#include "selected_texts.hpp"

namespace domsweep::data {

/// The labelled rows of the output folder's files and of select.labelled, with their texts settled.
/// Throws InputError, as for a label that is not among the `known` ones.
Domain read_returned(const config::Study& study, std::span<const std::string> known,
                     SelectedTexts& texts);

}  // namespace domsweep::data
