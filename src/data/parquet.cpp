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

#include "arrow_result.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/data/labels.hpp"
#include "formats.hpp"
#include "table.hpp"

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

/// A Hugging Face export numbers its classes, and has their names beside the table.
std::vector<std::string> class_names(const std::string& features, const std::string& column,
                                     const fs::path& path) {
  if (features.empty()) return {};
  return interpret_json(features, path, [&](const Json& json) {
    const Json::json_pointer feature = Json::json_pointer("/info/features") / column;
    for (const auto& names :
         {feature / "names", feature / "feature" / "names", feature / 0 / "names"}) {
      if (json.contains(names) && json[names].is_array())
        return json[names].template get<std::vector<std::string>>();
    }
    return std::vector<std::string>();
  });
}

const std::string* name_for(std::string_view code, std::span<const std::string> names) {
  const double number = label_number(code).value_or(-1);
  const bool is_named = number >= 0 && number < static_cast<double>(names.size());
  return is_named ? &names[static_cast<std::size_t>(number)] : nullptr;
}

Json to_json(const arrow::Scalar& value, const fs::path& path) {
  if (!value.is_valid) return nullptr;
  if (const auto* coded = dynamic_cast<const arrow::DictionaryScalar*>(&value))
    return to_json(*unwrap(coded->GetEncodedValue(), path), path);
  if (const auto* text = dynamic_cast<const arrow::BaseBinaryScalar*>(&value)) return text->view();
  if (const auto* list = dynamic_cast<const arrow::BaseListScalar*>(&value)) {
    // An embedding has hundreds of numbers, and a scalar for each is slow.
    if (list->value->null_count() == 0) {
      if (const auto* floats = dynamic_cast<const arrow::FloatArray*>(list->value.get()))
        return std::span(floats->raw_values(), floats->length());
      if (const auto* doubles = dynamic_cast<const arrow::DoubleArray*>(list->value.get()))
        return std::span(doubles->raw_values(), doubles->length());
    }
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
  const std::string text = value.ToString();
  return arrow::is_numeric(value.type->id()) && Json::accept(text) ? Json::parse(text) : Json(text);
}

auto open(const fs::path& path) {
  return unwrap(parquet::arrow::OpenFile(unwrap(arrow::io::ReadableFile::Open(path.string()), path),
                                         arrow::default_memory_pool()),
                path);
}

/// Calls `visit(batch, row)` until it returns false. The batch has the wanted columns, in order.
void for_each_row(parquet::arrow::FileReader& reader, const auto& is_wanted, const fs::path& path,
                  const auto& visit) {
  const parquet::SchemaDescriptor& schema = *reader.manifest().descr;
  std::vector<int> leaves;
  for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
    if (is_wanted(schema.group_node()->FieldIndex(*schema.GetColumnRoot(leaf))))
      leaves.push_back(leaf);
  }
  // A group at a time, since the reader buffers all that it is asked for.
  for (int group = 0; group < reader.num_row_groups(); ++group) {
    const auto batches = unwrap(reader.GetRecordBatchReader({group}, leaves), path);
    while (const auto batch = unwrap(batches->Next(), path)) {
      for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
        if (!visit(*batch, row)) return;
      }
    }
  }
}

class ParquetTable final : public Table {
 public:
  explicit ParquetTable(const fs::path& path) : path_(path), reader_(open(path)) {
    where = file = path;
    format = "Parquet";
    names = parquet_columns(path);
    const auto metadata = reader_->parquet_reader()->metadata()->key_value_metadata();
    const std::string features = metadata ? metadata->Get("huggingface").ValueOr("") : "";
    for (const std::string& name : names) class_names_.push_back(class_names(features, name, path));
  }

  void for_each(const WantedCells& wanted, const Visitor& visit) override {
    const auto is_wanted = [&](std::size_t column) { return wanted.wants(column); };
    std::vector<Cell> cells(names.size());
    std::size_t number = 0;
    for_each_row(
        *reader_, is_wanted, path_, [&](const arrow::RecordBatch& batch, std::int64_t row) {
          ++number;
          int next = 0;
          for (std::size_t column = 0; column < cells.size(); ++column) {
            if (!is_wanted(column)) continue;
            cells[column] = cell_at(*batch.column(next++), row, class_names_[column]);
            if (simdjson::validate_utf8(cells[column].text)) continue;
            if (wanted.needs(column))
              throw InputError("{}:{}: the row is not valid UTF-8", file, number);
            cells[column] = {};  // Binary data, such as an image, is not copied to the output.
          }
          return visit(cells, number);
        });
  }

 private:
  Cell cell_at(const arrow::Array& column, std::int64_t row,
               std::span<const std::string> classes) const {
    if (column.IsNull(row)) return {};
    if (arrow::is_nested(column.type_id())) {
      Json value = to_json(*unwrap(column.GetScalar(row), path_), path_);
      for (Json& item : value) {
        if (classes.empty() || !item.is_number()) continue;
        if (const std::string* name = name_for(item.dump(), classes)) item = *name;
      }
      return {dump_json(value), true};
    }
    std::string text = cell_text(column, row, path_);
    if (classes.empty()) return {std::move(text)};
    if (text == "-1") return {};
    const std::string* name = name_for(text, classes);
    return name != nullptr ? Cell{.text = *name, .code = canonical_label(text)} : Cell{text};
  }

  fs::path path_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<std::vector<std::string>> class_names_;
};

}  // namespace

void read_parquet_as_json(const fs::path& path, const std::vector<std::string>& columns,
                          const std::function<void(std::string_view)>& sink) {
  const auto reader = open(path);
  const std::vector<std::string> names = parquet_columns(path);
  const auto is_wanted = [&](std::size_t column) {
    return std::ranges::count(columns, names[column]) > 0;
  };
  for_each_row(*reader, is_wanted, path, [&](const arrow::RecordBatch& batch, std::int64_t row) {
    Json record = Json::object();
    for (int i = 0; i < batch.num_columns(); ++i)
      record[batch.column_name(i)] = to_json(*unwrap(batch.column(i)->GetScalar(row), path), path);
    try {
      sink(record.dump());
    } catch (const Json::type_error&) {
      throw InputError("{}: a row is not valid UTF-8", path.string());
    }
    return true;
  });
}

std::vector<std::string> parquet_columns(const fs::path& path) {
  const auto reader = open(path);
  std::vector<std::string> names;
  for (const auto& field : reader->manifest().schema_fields) names.push_back(field.field->name());
  return names;
}

Layout read_parquet(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                    OtherColumns others) {
  ParquetTable table(path);
  return read_table(table, domain, sink, others);
}

}  // namespace domsweep::data
