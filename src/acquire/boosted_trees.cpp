#include "boosted_trees.hpp"

#include <xgboost/c_api.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "domsweep/core/error.hpp"

namespace domsweep::acquire {
namespace {

constexpr int trees = 10;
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

}  // namespace

BoostedTrees::BoostedTrees(const Matrix& features, const std::vector<bool>& positive, int threads) {
  const auto rows = static_cast<double>(positive.size());
  const auto positives = static_cast<double>(std::count(positive.begin(), positive.end(), true));
  const std::vector<float> labels(positive.begin(), positive.end());
  std::vector<float> weights;
  weights.reserve(labels.size());
  for (const bool is_positive : positive) {
    weights.push_back(
        static_cast<float>(rows / (2 * (is_positive ? positives : rows - positives))));
  }

  DMatrixHandle matrix = nullptr;
  const std::string options = fmt::format(R"({{"missing":NaN,"nthread":{}}})", threads);
  check(XGDMatrixCreateFromDense(describe(features.values, features.columns).c_str(),
                                 options.c_str(), &matrix));
  const std::shared_ptr<void> matrix_owner(matrix, XGDMatrixFree);
  check(XGDMatrixSetInfoFromInterface(matrix, "label", describe(labels, 1).c_str()));
  check(XGDMatrixSetInfoFromInterface(matrix, "weight", describe(weights, 1).c_str()));

  BoosterHandle booster = nullptr;
  check(XGBoosterCreate(&matrix, 1, &booster));
  booster_.reset(booster, XGBoosterFree);
  check(XGBoosterSetParam(booster, "nthread", std::to_string(threads).c_str()));
  for (const auto& [name, value] : parameters) check(XGBoosterSetParam(booster, name, value));
  for (int tree = 0; tree < trees; ++tree) check(XGBoosterUpdateOneIter(booster, tree, matrix));
}

std::vector<float> BoostedTrees::probabilities(const Matrix& features) const {
  constexpr const char* options =
      R"({"type":0,"training":false,"iteration_begin":0,)"
      R"("iteration_end":0,"strict_shape":false,"missing":NaN,"cache_id":0})";
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* scores = nullptr;
  check(XGBoosterPredictFromDense(booster_.get(),
                                  describe(features.values, features.columns).c_str(), options,
                                  nullptr, &shape, &dimensions, &scores));
  return {scores, scores + features.rows()};
}

}  // namespace domsweep::acquire
