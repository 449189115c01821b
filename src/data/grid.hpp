#pragma once

#include "table.hpp"

/// Rows of cells, as a CSV file or a sheet has them: perhaps a title, perhaps a header, then data.
namespace domsweep::data {

inline constexpr std::size_t max_columns = 16'384;  // As in a spreadsheet.

/// The first lines, a row each.
using Opening = std::vector<std::vector<std::string>>;
inline constexpr std::size_t opening_lines = 50;

struct Header {
  /// From the weakest sign to the surest, since a title may be the word "review".
  enum class Sign : unsigned char { lone_text, text, text_and_label };

  Sign sign;
  std::size_t line;  ///< From 1.
};

/// The first of the opening lines with the surest sign.
std::optional<Header> find_header(const Opening& opening, const config::Domain& domain);

/// A table from rows of cells. A derived class gives those, and calls find_names.
class Grid : public Table {
 public:
  void for_each(const WantedCells& wanted, const Visitor& visit) final;

 protected:
  using RowVisitor = std::function<bool(std::vector<Cell>&, std::size_t line)>;

  Grid(const fs::path& path, const config::Domain& settings);

  /// From `first_line` on, and all as wide as the first, but for blank ones.
  virtual void for_each_row(const RowVisitor& visit) = 0;

  /// Without a recognized header, the first row is still taken as one, unless the config numbers
  /// the columns or two columns are clearly a text and a label.
  void find_names(bool has_known_header);

  const config::Domain& domain;
  std::size_t first_line = 1;

 private:
  std::optional<Columns> guess_columns(std::size_t first_column);

  std::vector<std::string> header_;  ///< Empty if there is none.
};

bool is_blank(std::span<const Cell> cells);

}  // namespace domsweep::data
