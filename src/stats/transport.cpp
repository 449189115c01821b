#include "domsweep/stats/transport.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "domsweep/core/stop.hpp"

namespace domsweep::stats {
namespace {

using Node = std::int32_t;  // The rows, then the columns.
constexpr Node none = -1;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The column where cost - price is least. Minima of blocks vectorize, where one index would not.
[[gnu::target_clones("avx512f", "avx2", "default")]] Node cheapest(const float* costs,
                                                                   const double* prices,
                                                                   Node columns) {
  constexpr Node block = 128;
  double best = infinity;
  Node column = 0;
  for (Node first = 0; first < columns; first += block) {
    const Node end = std::min(first + block, columns);
    double least = infinity;
#pragma omp simd reduction(min : least)
    for (Node j = first; j < end; ++j) {
      const double net = costs[j] - prices[j];
      least = net < least ? net : least;
    }
    if (least >= best) continue;
    best = least;
    column = first;
  }
  while (costs[column] - prices[column] != best) ++column;
  return column;
}

/// The network simplex on a dense bipartite graph. The masses are whole numbers, each row's raised
/// slightly. No flow in the tree is then ever zero, so pivots cannot cycle, and the last tree is
/// optimal for the true masses too.
class Simplex {
 public:
  explicit Simplex(const Matrix& costs)
      : costs_(costs),
        rows_(static_cast<Node>(costs.rows())),
        columns_(static_cast<Node>(costs.columns)),
        tree_(rows_ + columns_),
        prices_(tree_.size()) {
    start_greedily();
  }

  double solve() {
    const double tolerance = 1e-11 * std::ranges::max(costs_.row(0));
    for (bool improved = true; std::exchange(improved, false);) {
      throw_if_stop_requested();
      for (Node row = 0; row < rows_; ++row) {
        const Node column = rows_ + cheapest(costs_.row(row).data(), &prices_[rows_], columns_);
        const double reduced = cost(row, column) + prices_[row] - prices_[column];
        if (reduced >= -tolerance - 1e-14) continue;
        pivot(row, column, reduced);
        improved = true;
      }
    }
    const auto middle = prices_.begin() + rows_;
    return (std::reduce(middle, prices_.end()) / columns_) -
           (std::reduce(prices_.begin(), middle) / rows_);
  }

 private:
  struct Link {
    Node parent = none;
    Node first_child = none;
    Node next = none;  ///< Among its siblings.
    Node previous = none;
    Node size = 1;          ///< Of its subtree.
    std::int64_t flow = 0;  ///< To or from its parent.
  };

  double cost(Node row, Node column) const { return costs_.row(row)[column - rows_]; }
  bool is_row(Node node) const { return node < rows_; }

  void attach(Node node, Node parent) {
    Link& link = tree_[node];
    link.parent = parent;
    link.previous = none;
    link.next = std::exchange(tree_[parent].first_child, node);
    if (link.next != none) tree_[link.next].previous = node;
  }

  void detach(Node node) {
    const Link& link = tree_[node];
    (link.previous == none ? tree_[link.parent].first_child : tree_[link.previous].next) =
        link.next;
    if (link.next != none) tree_[link.next].previous = link.previous;
  }

  /// Each shipment uses up a row or a column, which hangs from the other.
  void start_greedily() {
    const std::int64_t scale = rows_ + 1;
    std::vector<std::int64_t> left(rows_, (columns_ * scale) + 1);
    left.resize(tree_.size(), rows_ * scale);
    left.back() += rows_;
    std::vector<double> usual_costs(columns_);
    for (Node row = 0; row < rows_; ++row) {
      for (Node j = 0; j < columns_; ++j)
        usual_costs[j] += costs_.row(row)[j] / static_cast<double>(rows_);
    }

    std::vector<Node> used_up;
    for (Node row = 0; row < rows_; ++row) {
      while (left[row] > 0) {
        const Node column = rows_ + cheapest(costs_.row(row).data(), usual_costs.data(), columns_);
        const auto [leaf, parent] =
            left[row] <= left[column] ? std::pair(row, column) : std::pair(column, row);
        if (leaf == column) usual_costs[column - rows_] = -infinity;
        tree_[leaf].flow = std::exchange(left[leaf], 0);
        left[parent] -= tree_[leaf].flow;
        tree_[parent].size += tree_[leaf].size;
        attach(leaf, parent);
        used_up.push_back(leaf);
      }
    }
    root_ = tree_[used_up.back()].parent;
    std::ranges::reverse(used_up);
    for (const Node node : used_up) {
      const Node parent = tree_[node].parent;
      prices_[node] = prices_[parent] + (is_row(node) ? -cost(node, parent) : cost(parent, node));
    }
  }

  /// Ships from the row to the column, around the cycle that this closes, until a flow runs dry.
  void pivot(Node row, Node column, double reduced) {
    Node leaving = none;
    Node apex = row;
    for (Node other = column; apex != other;) {
      const bool on_row_side = tree_[apex].size < tree_[other].size;
      Node& node = on_row_side ? apex : other;
      if (is_row(node) == on_row_side &&
          (leaving == none || tree_[node].flow < tree_[leaving].flow))
        leaving = node;
      node = tree_[node].parent;
    }
    const std::int64_t flow = tree_[leaving].flow;
    const Node moved = tree_[leaving].size;
    const auto [inside, outside] =
        is_row(leaving) ? std::pair(row, column) : std::pair(column, row);
    for (const Node end : {row, column}) {
      for (Node node = end; node != apex; node = tree_[node].parent)
        tree_[node].flow += is_row(node) == is_row(end) ? -flow : flow;
    }
    for (Node node = tree_[leaving].parent; node != apex; node = tree_[node].parent)
      tree_[node].size -= moved;
    for (Node node = outside; node != apex; node = tree_[node].parent) tree_[node].size += moved;

    // Only differences of prices matter, so the smaller part takes the change.
    const double change = is_row(inside) ? -reduced : reduced;
    detach(leaving);
    if (moved <= std::ssize(tree_) / 2) {
      shift_prices(leaving, change);
    } else {
      shift_prices(root_, -change);
    }
    rehang(inside, leaving, outside, flow);
  }

  /// The detached subtree of `top` gets `node` for its root, and hangs from `parent`.
  void rehang(Node node, Node top, Node parent, std::int64_t flow) {
    const Node moved = tree_[top].size;
    for (Node size = moved; parent != top;) {
      const Node above = tree_[node].parent;
      if (node != top) detach(node);
      attach(node, parent);
      std::swap(flow, tree_[node].flow);
      size = moved - std::exchange(tree_[node].size, size);
      parent = std::exchange(node, above);
    }
  }

  void shift_prices(Node top, double change) {
    queue_.assign(1, top);
    for (std::size_t i = 0; i < queue_.size(); ++i) {
      prices_[queue_[i]] += change;
      for (Node child = tree_[queue_[i]].first_child; child != none; child = tree_[child].next)
        queue_.push_back(child);
    }
  }

  const Matrix& costs_;
  Node rows_;
  Node columns_;
  Node root_ = none;
  std::vector<Link> tree_;
  std::vector<double> prices_;  ///< In the tree, a column's is its row's plus their cost.
  std::vector<Node> queue_;
};

}  // namespace

double transport_cost(const Matrix& costs) { return Simplex(costs).solve(); }

}  // namespace domsweep::stats
