#include "domsweep/nn/vectors.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>

#include <algorithm>

#include "domsweep/core/stop.hpp"
#include "domsweep/nn/host_tensors.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn {
namespace {

at::Tensor stack_as_doubles(Vectors vectors) {
  at::Tensor stacked = at::empty({std::ssize(vectors), std::ssize(vectors.front())}, at::kDouble);
  auto* next = stacked.mutable_data_ptr<double>();
  for (const auto vector : vectors) next = std::ranges::copy(vector, next).out;
  return stacked;
}

/// Visits the squared distances of some rows at a time. They come from products, in double
/// precision because those of near points cancel.
void for_each_block(Vectors from, Vectors to, const auto& visit) {
  constexpr std::size_t rows_at_once = 256;
  const at::Tensor ends = stack_as_doubles(to);
  const at::Tensor end_squares = ends.square().sum(1);
  for (std::size_t first = 0; first < from.size(); first += rows_at_once) {
    throw_if_stop_requested();
    const at::Tensor some =
        stack_as_doubles(from.subspan(first, std::min(rows_at_once, from.size() - first)));
    visit(some.square().sum(1, true).add(end_squares).addmm_(some, ends.t(), 1, -2).clamp_min_(0));
  }
}

template <class T>
void append(std::vector<T>& values, const at::Tensor& more) {
  const std::span<const T> added = values_in<T>(more);
  values.insert(values.end(), added.begin(), added.end());
}

}  // namespace

Matrix products(const Matrix& left, const Matrix& right) {
  Matrix result{right.rows(), std::vector<float>(left.rows() * right.rows())};
  if (result.values.empty()) return result;
  const at::Tensor room = view_of(result);
  const ops::Fp32Products exactly;
  ops::on(room).multiply(room, view_of(left), view_of(right).t(), {});
  return result;
}

Matrix products_in_blocks(Vectors left, const Matrix& right) {
  constexpr std::size_t rows_at_once = 512;
  Matrix all{right.rows()};
  all.values.reserve(left.size() * right.rows());
  for (Matrix some; !left.empty(); some.values.clear()) {
    for (; !left.empty() && some.rows() < rows_at_once; left = left.subspan(1))
      some.append(left.front());
    const Matrix block = products(some, right);
    all.values.insert(all.values.end(), block.values.begin(), block.values.end());
  }
  return all;
}

Matrix pairwise_distances(Vectors from, Vectors to) {
  Matrix distances{.columns = to.size()};
  distances.values.reserve(from.size() * to.size());
  for_each_block(from, to, [&](const at::Tensor& squares) {
    append(distances.values, squares.to(at::kFloat).sqrt_());
  });
  return distances;
}

Neighbours nearest(Vectors from, Vectors to, std::size_t count) {
  Neighbours found;
  for_each_block(from, to, [&](const at::Tensor& squares) {
    const auto [least, rows] = squares.topk(static_cast<std::int64_t>(count), 1, false);
    append(found.rows, rows);
    append(found.squared_distances, least.to(at::kFloat));
  });
  return found;
}

}  // namespace domsweep::nn
