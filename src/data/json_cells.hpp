#pragma once

#include "json_records.hpp"
#include "table.hpp"

namespace domsweep::data {

inline void fill_cell(Cell& cell, JsonRecords::Element value) {
  cell.is_nested = value.is_array() || value.is_object();
  if (value.is_string()) {
    cell.text = value.get_string().value();
  } else {
    cell.text = value.is_null() ? "" : simdjson::minify(value);
  }
}

}  // namespace domsweep::data
