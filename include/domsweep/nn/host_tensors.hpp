#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <span>
#include <vector>

#include "domsweep/core/matrix.hpp"

namespace domsweep::nn {

/// No copy is made, so it must only be read.
inline at::Tensor view_of(std::span<const float> values) {
  return at::from_blob(const_cast<float*>(values.data()), {std::ssize(values)});
}

inline at::Tensor view_of(const Matrix& matrix) {
  return view_of(matrix.values).view({-1, static_cast<std::int64_t>(matrix.columns)});
}

/// Of a contiguous tensor on the host.
template <class T>
std::span<const T> values_in(const at::Tensor& tensor) {
  return {tensor.const_data_ptr<T>(), static_cast<std::size_t>(tensor.numel())};
}

/// From any device, layout and type.
template <class T>
std::vector<T> to_vector(const at::Tensor& tensor) {
  const at::Tensor host = tensor.to(at::kCPU, c10::CppTypeToScalarType<T>::value).contiguous();
  const std::span<const T> values = values_in<T>(host);
  return {values.begin(), values.end()};
}

inline Matrix to_matrix(const at::Tensor& rows) {
  return {static_cast<std::size_t>(rows.size(1)), to_vector<float>(rows)};
}

}  // namespace domsweep::nn
