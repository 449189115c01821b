#include "domsweep/core/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "domsweep/core/ascii.hpp"

namespace domsweep {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const bool same = ascii_lower(letter) == ascii_lower(to[i]);
      const std::size_t best =
          std::min({costs[i] + 1, costs[i + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(costs[i + 1], best);
    }
  }
  return costs.back();
}

std::size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string with_commas(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string count_of(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string format_duration(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  if (whole >= 72 * 3600L) return count_of(std::lround(seconds / 86400), "day");
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

std::string format_bytes(double bytes) {
  for (const char* unit : {"kB", "MB", "GB"}) {
    bytes /= 1000;
    if (bytes < 999.5) return fmt::format("{:.{}f} {}", bytes, bytes < 9.95 ? 1 : 0, unit);
  }
  return fmt::format("{:.1f} TB", bytes / 1000);
}

std::string quote(std::string_view text) {
  constexpr std::size_t most_bytes = 60;
  std::size_t end = std::min(most_bytes, text.size());
  while (end < text.size() && end + 3 > most_bytes && count_characters(text.substr(end, 1)) == 0)
    --end;
  return fmt::format("{:?}{}", text.substr(0, end), end < text.size() ? "..." : "");
}

std::string suggest(std::string_view found, std::span<const std::string> known) {
  const auto distance = [&](const std::string& name) { return edit_distance(found, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest) > std::max(found.size(), nearest->size()) / 2) {
    return fmt::format("use one of: {}", fmt::join(known, ", "));
  }
  return fmt::format("did you mean {}? Known: {}", quote(*nearest), fmt::join(known, ", "));
}

std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], count_characters(row[i]));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += i < text_columns ? fmt::format("{:<{}}  ", row[i], widths[i])
                               : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return table;
}

}  // namespace domsweep
