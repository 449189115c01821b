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
#include "domsweep/data/labels.hpp"
#include "formats.hpp"
#include "tags.hpp"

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

/// Its items between spaces. Numbers stand for any `names`.
std::string list_text(const arrow::Array& column, std::int64_t row,
                      std::span<const std::string> names, const fs::path& path) {
  const auto cell = unwrap(column.GetScalar(row), path);
  const auto* list = dynamic_cast<const arrow::BaseListScalar*>(cell.get());
  if (list == nullptr || !list->is_valid) return cell_text(column, row, path);
  std::string words;
  for (std::int64_t i = 0; i < list->value->length(); ++i) {
    const std::string item = cell_text(*list->value, i, path);
    const double number = label_number(item).value_or(-1);
    const bool is_named = number >= 0 && number < static_cast<double>(names.size());
    append_word(words, is_named ? names[static_cast<std::size_t>(number)] : item);
  }
  return words;
}

/// Of the items of a list, in a Hugging Face export.
std::vector<std::string> class_names(const std::string& features, const std::string& column,
                                     const fs::path& path) {
  if (features.empty()) return {};
  return interpret_json(features, path, [&](const Json& json) {
    return json.value(Json::json_pointer("/info/features") / column / "feature" / "names",
                      std::vector<std::string>());
  });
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
  const auto metadata = reader->parquet_reader()->metadata()->key_value_metadata();
  const std::string features = metadata ? metadata->Get("huggingface").ValueOr("") : "";
  const bool minus_one_is_unlabelled = features.find("ClassLabel") != std::string::npos;

  std::vector<int> leaves;
  std::vector<std::vector<std::string>> item_names;
  for (const auto& [field, column] : columns) {
    const auto& stored = fields[column];
    const bool is_list = domain.of_tags() && arrow::is_list(stored.field->type()->id());
    const auto& leaf = is_list ? stored.children.front() : stored;
    if (!leaf.is_leaf()) {
      throw InputError("{}: column {} holds {}, expected text or numbers", path.string(),
                       quote(names[column]), stored.field->type()->ToString());
    }
    leaves.push_back(leaf.column_index);
    item_names.push_back(class_names(is_list ? features : "", names[column], path));
  }

  std::size_t number = 0;
  std::vector<std::string> cells(columns.size());
  for_each_row(*reader, leaves, path, [&](const arrow::RecordBatch& batch, std::int64_t row) {
    ++number;
    for (int i = 0; i < batch.num_columns(); ++i) {
      cells[i] = domain.of_tags() ? list_text(*batch.column(i), row, item_names[i], path)
                                  : cell_text(*batch.column(i), row, path);
      if (!simdjson::validate_utf8(cells[i]))
        throw InputError("{}:{}: the row is not valid UTF-8", path.string(), number);
    }
    RawRow raw = make_row(columns, cells, number);
    if (minus_one_is_unlabelled && raw.label == "-1") raw.label = {};
    sink(raw);
  });
}

}  // namespace domsweep::data
