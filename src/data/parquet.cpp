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
#include "domsweep/core/json.hpp"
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

Json to_json(const arrow::Scalar& value, const fs::path& path) {
  if (!value.is_valid) return nullptr;
  if (const auto* coded = dynamic_cast<const arrow::DictionaryScalar*>(&value))
    return to_json(*unwrap(coded->GetEncodedValue(), path), path);
  if (const auto* text = dynamic_cast<const arrow::BaseBinaryScalar*>(&value)) return text->view();
  if (const auto* list = dynamic_cast<const arrow::BaseListScalar*>(&value)) {
    Json items = Json::array();
    for (std::int64_t i = 0; i < list->value->length(); ++i)
      items.push_back(to_json(*unwrap(list->value->GetScalar(i), path), path));
    return items;
  }
  if (const auto* record = dynamic_cast<const arrow::StructScalar*>(&value)) {
    Json fields = Json::object();
    for (int i = 0; i < value.type->num_fields(); ++i)
      fields[value.type->field(i)->name()] = to_json(*record->value[i], path);
    return fields;
  }
  return arrow::is_integer(value.type->id()) ? Json::parse(value.ToString())
                                             : Json(value.ToString());
}

auto open(const fs::path& path) {
  return unwrap(parquet::arrow::OpenFile(unwrap(arrow::io::ReadableFile::Open(path.string()), path),
                                         arrow::default_memory_pool()),
                path);
}

/// Calls `visit(batch, row)`, with only these leaves of the schema read.
void for_each_row(parquet::arrow::FileReader& reader, const std::vector<int>& leaves,
                  const fs::path& path, const auto& visit) {
  std::vector<int> row_groups(reader.num_row_groups());
  std::iota(row_groups.begin(), row_groups.end(), 0);
  const auto batches = unwrap(reader.GetRecordBatchReader(row_groups, leaves), path);
  while (const auto batch = unwrap(batches->Next(), path)) {
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) visit(*batch, row);
  }
}

}  // namespace

void read_parquet_as_json(const fs::path& path, const std::vector<std::string>& columns,
                          const std::function<void(std::string_view)>& sink) {
  const auto reader = open(path);
  const parquet::SchemaDescriptor& schema = *reader->manifest().descr;
  std::vector<int> leaves;
  for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
    if (std::ranges::count(columns, schema.GetColumnRoot(leaf)->name()) > 0) leaves.push_back(leaf);
  }
  for_each_row(*reader, leaves, path, [&](const arrow::RecordBatch& batch, std::int64_t row) {
    Json record = Json::object();
    for (int i = 0; i < batch.num_columns(); ++i)
      record[batch.column_name(i)] = to_json(*unwrap(batch.column(i)->GetScalar(row), path), path);
    try {
      sink(record.dump());
    } catch (const Json::type_error&) {
      throw InputError("{}: a row is not valid UTF-8", path.string());
    }
  });
}

std::vector<std::string> parquet_columns(const fs::path& path) {
  const auto reader = open(path);
  std::vector<std::string> names;
  for (const auto& field : reader->manifest().schema_fields) names.push_back(field.field->name());
  return names;
}

void read_parquet(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  const auto reader = open(path);
  const auto& fields = reader->manifest().schema_fields;
  const std::vector<std::string> names = parquet_columns(path);
  const Columns columns = find_columns(names, domain, path.string());
  std::vector<int> leaves;
  for (const auto& [field, column] : columns) {
    if (!fields[column].is_leaf()) {
      throw InputError("{}: column {} holds {}, expected text or numbers", path.string(),
                       quote(names[column]), fields[column].field->type()->ToString());
    }
    leaves.push_back(fields[column].column_index);
  }
  const auto metadata = reader->parquet_reader()->metadata()->key_value_metadata();
  const bool minus_one_is_unlabelled =
      metadata && metadata->Get("huggingface").ValueOr("").find("ClassLabel") != std::string::npos;

  std::size_t number = 0;
  std::vector<std::string> cells(columns.size());
  for_each_row(*reader, leaves, path, [&](const arrow::RecordBatch& batch, std::int64_t row) {
    ++number;
    for (int i = 0; i < batch.num_columns(); ++i) {
      cells[i] = cell_text(*batch.column(i), row, path);
      if (!simdjson::validate_utf8(cells[i]))
        throw InputError("{}:{}: the row is not valid UTF-8", path.string(), number);
    }
    RawRow raw = make_row(columns, cells, number);
    if (minus_one_is_unlabelled && raw.label == "-1") raw.label = {};
    sink(raw);
  });
}

}  // namespace domsweep::data
