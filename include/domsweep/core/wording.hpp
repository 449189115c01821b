#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Pieces of the messages and tables that people read.
namespace domsweep {

std::size_t count_characters(std::string_view utf8);

/// "1,680".
std::string with_commas(std::uint64_t number);

/// "1 row", "1,680 rows".
std::string count_of(std::uint64_t number, std::string_view noun);

/// "42s", "3m05s", "2h10m", "12 days".
std::string format_duration(double seconds);

/// "920 kB", "1.3 GB".
std::string format_bytes(double bytes);

/// Text from a file, in quotes, shortened, and with control characters escaped.
std::string quote(std::string_view text);

/// Levenshtein distance over bytes, ignoring ASCII case.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// "did you mean 'epochs'? Known: ..." or, when nothing is close, the list alone.
std::string suggest(std::string_view found, std::span<const std::string> known);

/// Aligned columns under a header row. The first `text_columns` align left, the others right.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::size_t text_columns = 1);

}  // namespace domsweep
