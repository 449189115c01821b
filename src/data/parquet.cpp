#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <simdjson.h>

#include <numeric>

#include "arrow_result.hpp"
#include "columns.hpp"
#include "domsweep/core/wording.hpp"
#include "formats.hpp"

namespace domsweep::data {
namespace {

std::string cell_text(const arrow::Array& column, std::int64_t row, const fs::path& path) {
  if (column.IsNull(row)) return {};
  std::shared_ptr<arrow::Scalar> value = unwrap(column.GetScalar(row), path);
  if (const auto* coded = dynamic_cast<const arrow::DictionaryScalar*>(value.get())) {
    value = unwrap(coded->GetEncodedValue(), path);
  }
  if (const auto* text = dynamic_cast<const arrow::BaseBinaryScalar*>(value.get())) {
    return std::string(text->view());
  }
  std::string number = value->ToString();
  return number == "nan" ? "" : number;  // How pandas writes a missing number.
}

}  // namespace

void read_parquet(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  const auto file = unwrap(arrow::io::ReadableFile::Open(path.string()), path);
  const auto reader = unwrap(parquet::arrow::OpenFile(file, arrow::default_memory_pool()), path);
  const auto& fields = reader->manifest().schema_fields;
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const auto& field : fields) names.push_back(field.field->name());

  const Columns columns = find_columns(names, domain, path.string());
  std::vector<int> leaves;
  for (const std::size_t column : {columns.text, columns.label}) {
    if (!fields[column].is_leaf()) {
      throw InputError("{}: column {} holds {}, expected text or numbers", path.string(),
                       quote(names[column]), fields[column].field->type()->ToString());
    }
    leaves.push_back(fields[column].column_index);
  }
  const auto metadata = reader->parquet_reader()->metadata()->key_value_metadata();
  const bool minus_one_is_unlabelled =
      metadata && metadata->Get("huggingface").ValueOr("").find("ClassLabel") != std::string::npos;

  std::vector<int> row_groups(reader->num_row_groups());
  std::iota(row_groups.begin(), row_groups.end(), 0);
  const auto batches = unwrap(reader->GetRecordBatchReader(row_groups, leaves), path);
  std::size_t number = 0;
  while (const auto batch = unwrap(batches->Next(), path)) {
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      const std::string text = cell_text(*batch->column(0), row, path);
      std::string label = cell_text(*batch->column(1), row, path);
      ++number;
      if (!simdjson::validate_utf8(text) || !simdjson::validate_utf8(label)) {
        throw InputError("{}:{}: the row is not valid UTF-8", path.string(), number);
      }
      if (minus_one_is_unlabelled && label == "-1") label.clear();
      sink({.text = text, .label = label, .line = number});
    }
  }
}

}  // namespace domsweep::data
