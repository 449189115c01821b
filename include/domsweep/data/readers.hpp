#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "domsweep/config/study.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/data/layout.hpp"

namespace domsweep::data {

inline constexpr std::size_t max_record_bytes = std::size_t{16} << 20;

/// `what` names the record, such as "the line".
[[noreturn]] void refuse_long_record(std::string_view file, std::size_t line,
                                     std::string_view what);

/// An annotator's response to a label that Prodigy suggested.
enum class Verdict : unsigned char { accepted, rejected, ignored };

/// A row as its file has it, in UTF-8. A missing text or label is empty.
struct RawRow {
  std::string_view text;
  std::string_view label;
  std::size_t line = 0;     ///< From 1. In Parquet or a JSON array, the row's number.
  std::string_view member;  ///< The file within a folder or archive, if any.
  std::string_view id;      ///< Of a row that comes back from a selection.
  // If the text is a question, and the label its answer.
  std::string_view passage;
  std::string_view answer_start;

  std::string_view label_code;      ///< The label's number, in a file that names its classes.
  bool has_several_labels = false;  ///< The label is then their list, as written.
  Verdict verdict = Verdict::accepted;
  Vote vote = Vote::none;
  std::span<const OtherCell> other_cells;
  std::optional<std::string_view> second_text;  ///< If the file has pairs.
};

using RowSink = std::function<void(const RawRow&)>;

std::vector<std::string> format_names();

inline bool is_pattern(const fs::path& path) {
  return path.filename().native().find_first_of("*?[") != std::string::npos;
}

/// Hands every row of one of the domain's paths to `sink`. Throws InputError.
Layout read_rows(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                 OtherColumns others = OtherColumns::skip);

/// Throws InputError if the file is compressed, and cut or corrupt.
void verify_compression(const fs::path& file);

}  // namespace domsweep::data
