#pragma once

#include "device/specimen.hpp"
#include "domsweep/acquire/method.hpp"

namespace domsweep {

inline acquire::Rows rows_of(const Array& array) {
  acquire::Rows rows;
  for (py::ssize_t row = 0; row < array.shape(0); ++row)
    rows.emplace_back(array.data(row), array.shape(1));
  return rows;
}

void bind_statistics(py::module_& module);

}  // namespace domsweep
