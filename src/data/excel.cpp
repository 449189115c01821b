// Excel files, through openpyxl. workbook.py has the other half.

#include "domsweep/data/excel.hpp"

#include <fmt/ranges.h>

#include <cstdio>

#include "domsweep/core/hash.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/programs.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/data/folding.hpp"
#include "formats.hpp"
#include "grid.hpp"
#include "json_cells.hpp"

namespace domsweep::data {
namespace {

void run_openpyxl(const char* action, const fs::path& book, const fs::path& folder,
                  std::string_view failure) {
  static const std::map<std::string, std::string> scripts{
#include "workbook_script.inc"
  };
  const std::string python = python_program();
  // From a file, since -c would import modules from the working directory.
  write_atomically(folder / "workbook.py", scripts.begin()->second);
  if (run_program({python, "-EBs", folder / "workbook.py", action, book, folder}) == 0) return;
  throw_if_stop_requested();
  throw InputError("{}: {}", failure,
                   fs::exists(folder / "error") ? read_file(folder / "error") : python + " failed");
}

/// A sheet as JSON lines, in a file that is open but deleted, so that a kill leaves no text behind.
struct ConvertedSheet {
  std::string name;
  std::shared_ptr<std::FILE> file;

  fs::path path() const { return fmt::format("/proc/self/fd/{}", ::fileno(file.get())); }
};

std::vector<ConvertedSheet> convert(const fs::path& book) {
  const ScratchFolder scratch;
  run_openpyxl("read", book, scratch.path(), book.string() + ": cannot read it as an Excel file");
  std::vector<ConvertedSheet> sheets;
  for (const Json& name : Json::parse(read_file(scratch.path() / "sheets.json"))) {
    const fs::path rows = scratch.path() / fmt::format("{}.jsonl", sheets.size());
    std::FILE* file = std::fopen(rows.c_str(), "rbe");
    if (file == nullptr) throw InputError("{}: cannot open all its sheets at once", book.string());
    sheets.push_back({name.get<std::string>(), {file, std::fclose}});
  }
  return sheets;
}

/// A job reads a file up to three times, and openpyxl is by far the slowest part of that.
std::vector<ConvertedSheet> convert_once(const fs::path& book) {
  constexpr std::size_t most_books = 16;
  thread_local std::map<Digest, std::vector<ConvertedSheet>> books;
  const Digest contents = digest_bytes(MappedFile(book).bytes());
  if (books.contains(contents)) return books.at(contents);
  if (books.size() == most_books) books.clear();
  return books.emplace(contents, convert(book)).first->second;
}

/// Calls `visit(cells, number)` until it returns false. Empty cells at a row's end are left off.
void for_each_sheet_row(const fs::path& rows, const fs::path& book, const auto& visit) {
  TextFile file(rows, text::Decoder());
  JsonRecords records(book);
  std::vector<Cell> cells;
  while (const auto line = file.next_line()) {
    cells.clear();
    for (const JsonRecords::Element value : records.parse(*line, file.line_number()).get_array())
      fill_cell(cells.emplace_back(), value);
    if (!visit(cells, file.line_number())) return;
  }
}

struct Sheet {
  std::string name;
  fs::path rows;
  std::size_t width = 0;
  std::size_t first_filled_row = 0;
  std::optional<Header> header;
};

Sheet survey_sheet(Sheet sheet, const fs::path& book, const config::Domain& domain) {
  Opening opening;
  for_each_sheet_row(sheet.rows, book, [&](const std::vector<Cell>& cells, std::size_t row) {
    sheet.width = std::max(sheet.width, cells.size());
    if (sheet.first_filled_row == 0 && !cells.empty()) sheet.first_filled_row = row;
    if (row <= opening_lines)
      std::ranges::transform(cells, std::back_inserter(opening.emplace_back()), &Cell::text);
    return true;
  });
  sheet.header = find_header(opening, domain);
  return sheet;
}

/// The config's, or else the only one, or else the only one with a header that we know.
const Sheet& choose_sheet(std::span<const Sheet> sheets, const fs::path& book,
                          const config::Domain& domain) {
  const auto is_meant = [&](const Sheet& sheet) {
    // select.labelled.sheet also applies to other rounds' selections, which have one sheet.
    if (domain.labels == config::Labels::returned && sheets.size() == 1) return true;
    if (!domain.sheet.empty()) return fold(sheet.name) == fold(domain.sheet);
    return sheets.size() == 1 || sheet.header.has_value();
  };
  if (std::ranges::count_if(sheets, is_meant) == 1) return *std::ranges::find_if(sheets, is_meant);
  std::vector<std::string> names;
  for (const Sheet& sheet : sheets) names.push_back(quote(sheet.name));
  throw InputError("{}: set {}.sheet to one of {}", book.string(), domain.key(),
                   fmt::join(names, ", "));
}

class SheetTable final : public Grid {
 public:
  SheetTable(const fs::path& book, const Sheet& sheet, const config::Domain& settings)
      : Grid(book, settings), sheet_(sheet) {
    format = "the sheet " + quote(sheet.name);
    first_line = sheet.header ? sheet.header->line : 1;
    has_title = first_line > sheet.first_filled_row;
    find_names(sheet.header.has_value());
  }

 private:
  void for_each_row(const RowVisitor& visit) override {
    for_each_sheet_row(sheet_.rows, file, [&](std::vector<Cell>& cells, std::size_t row) {
      cells.resize(sheet_.width);
      return row < first_line || visit(cells, row);
    });
  }

  const Sheet& sheet_;
};

}  // namespace

Layout read_excel(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                  OtherColumns others) {
  const std::vector<ConvertedSheet> converted = convert_once(path);
  std::vector<Sheet> sheets;
  sheets.reserve(converted.size());
  for (const ConvertedSheet& sheet : converted)
    sheets.push_back(survey_sheet({sheet.name, sheet.path()}, path, domain));
  if (sheets.empty()) return {};

  const Sheet& chosen = choose_sheet(sheets, path, domain);
  SheetTable table(path, chosen, domain);
  Layout layout = read_table(table, domain, sink, others);
  for (const Sheet& sheet : sheets) {
    if (&sheet != &chosen) layout.unread.push_back("the sheet " + quote(sheet.name));
  }
  return layout;
}

std::string to_xlsx(std::span<const std::vector<std::string>> rows) {
  const ScratchFolder scratch;
  std::string lines;
  for (const std::vector<std::string>& row : rows) lines += dump_json(Json(row)) + '\n';
  write_atomically(scratch.path() / "0.jsonl", lines);
  const fs::path book = scratch.path() / "book.xlsx";
  run_openpyxl("write", book, scratch.path(), "cannot write an Excel file");
  return read_file(book);
}

}  // namespace domsweep::data
