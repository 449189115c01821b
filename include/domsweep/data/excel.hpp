#pragma once

#include <span>
#include <string>
#include <vector>

namespace domsweep::data {

/// The bytes of an .xlsx file with one sheet, always the same for the same rows. The first row is
/// the header. Every cell is text and stays so when typed into, so none needs a guard against
/// formulas. Throws InputError if Excel cannot hold a cell or so many rows, or openpyxl is missing.
std::string to_xlsx(std::span<const std::vector<std::string>> rows);

}  // namespace domsweep::data
