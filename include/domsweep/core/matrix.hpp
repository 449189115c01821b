#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace domsweep {

/// Row-major floats, a row per example.
struct Matrix {
  std::size_t columns = 0;
  std::vector<float> values;

  std::size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }

  std::span<const float> row(std::size_t index) const {
    return std::span(values).subspan(index * columns, columns);
  }

  std::span<float> mutable_row(std::size_t index) {
    return std::span(values).subspan(index * columns, columns);
  }

  Matrix transposed() const {
    Matrix turned{rows(), std::vector<float>(values.size())};
    for (std::size_t i = 0; i < values.size(); ++i)
      turned.values[(i % columns * turned.columns) + (i / columns)] = values[i];
    return turned;
  }

  std::vector<std::span<const float>> row_views() const {
    std::vector<std::span<const float>> views(rows());
    for (std::size_t index = 0; index < views.size(); ++index) views[index] = row(index);
    return views;
  }

  void append(std::span<const float> new_row) {
    columns = new_row.size();
    values.insert(values.end(), new_row.begin(), new_row.end());
  }

  bool operator==(const Matrix&) const = default;
};

}  // namespace domsweep
