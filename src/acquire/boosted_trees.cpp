#include "boosted_trees.hpp"

#include <xgboost/c_api.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "domsweep/core/error.hpp"

namespace domsweep::acquire {
namespace {

constexpr int tree_count = 10;
constexpr std::array<std::array<const char*, 2>, 8> parameters{{{"objective", "binary:logistic"},
                                                                {"tree_method", "hist"},
                                                                {"max_depth", "2"},
                                                                {"eta", "0.1"},
                                                                {"gamma", "5"},
                                                                {"min_child_weight", "5"},
                                                                {"lambda", "5"},
                                                                {"base_score", "0.5"}}};

void check(int status) {
  if (status != 0) throw Error("xgboost: {}", XGBGetLastError());
}

/// NumPy's array interface, which is how xgboost takes memory that it does not own.
std::string describe(const std::vector<float>& values, std::size_t columns) {
  return fmt::format(R"({{"data":[{},true],"shape":[{},{}],"typestr":"<f4","version":3}})",
                     reinterpret_cast<std::uintptr_t>(values.data()), values.size() / columns,
                     columns);
}

/// Hands the rows to xgboost a few at a time, so that they are never all copied.
struct Batches {
  static constexpr std::size_t batch_values = std::size_t{1} << 25;

  const Rows& features;
  DMatrixHandle proxy;
  std::size_t next_row = 0;
  std::vector<float> values;

  static void reset(DataIterHandle self) { static_cast<Batches*>(self)->next_row = 0; }

  static int next(DataIterHandle handle) {
    auto& self = *static_cast<Batches*>(handle);
    self.values.clear();
    while (self.next_row < self.features.size() && self.values.size() < batch_values) {
      const auto row = self.features[self.next_row++];
      self.values.insert(self.values.end(), row.begin(), row.end());
    }
    if (self.values.empty()) return 0;
    check(XGProxyDMatrixSetDataDense(self.proxy,
                                     describe(self.values, self.features[0].size()).c_str()));
    return 1;
  }
};

}  // namespace

BoostedTrees::BoostedTrees(const Rows& features, const std::vector<bool>& positive, int threads)
    : threads_(threads) {
  Batches batches{.features = features};
  check(XGProxyDMatrixCreate(&batches.proxy));
  const std::shared_ptr<void> proxy_owner(batches.proxy, XGDMatrixFree);

  DMatrixHandle matrix = nullptr;
  const std::string options =
      fmt::format(R"({{"missing":NaN,"nthread":{},"max_bin":256}})", threads);
  check(XGQuantileDMatrixCreateFromCallback(&batches, batches.proxy, nullptr, Batches::reset,
                                            Batches::next, options.c_str(), &matrix));
  matrix_.reset(matrix, XGDMatrixFree);
  const std::vector<float> labels(positive.begin(), positive.end());
  check(XGDMatrixSetInfoFromInterface(matrix, "label", describe(labels, 1).c_str()));
}

std::vector<float> BoostedTrees::fit_and_predict(const std::vector<float>& weights) const {
  DMatrixHandle matrix = matrix_.get();
  check(XGDMatrixSetInfoFromInterface(matrix, "weight", describe(weights, 1).c_str()));
  BoosterHandle booster = nullptr;
  check(XGBoosterCreate(&matrix, 1, &booster));
  const std::shared_ptr<void> booster_owner(booster, XGBoosterFree);
  check(XGBoosterSetParam(booster, "nthread", std::to_string(threads_).c_str()));
  for (const auto& [name, value] : parameters) check(XGBoosterSetParam(booster, name, value));
  for (int tree = 0; tree < tree_count; ++tree)
    check(XGBoosterUpdateOneIter(booster, tree, matrix));

  constexpr const char* options =
      R"({"type":0,"training":false,"iteration_begin":0,"iteration_end":0,"strict_shape":false})";
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* scores = nullptr;
  check(XGBoosterPredictFromDMatrix(booster, matrix, options, &shape, &dimensions, &scores));
  return {scores, scores + weights.size()};
}

}  // namespace domsweep::acquire
