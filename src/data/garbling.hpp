#pragma once

#include <string_view>

namespace domsweep::data {

/// Empty, or an error such as #NAME? in place of the text.
bool is_lost_text(std::string_view cell);

/// Whether a spreadsheet or a wrong encoding could have made `cell` of `original`. Any other change
/// is a person's.
bool is_garbled(std::string_view cell, std::string_view original);

}  // namespace domsweep::data
