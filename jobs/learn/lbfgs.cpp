#include "jobs/learn/lbfgs.hpp"

#include <cmath>
#include <deque>
#include <ranges>

#include "domsweep/core/stop.hpp"
#include "domsweep/nn/vectors.hpp"

namespace domsweep::jobs {
namespace {

using Vector = std::vector<float>;
using nn::dot;

constexpr std::size_t most_iterations = 200;
constexpr std::size_t most_halvings = 20;
constexpr std::size_t remembered_steps = 8;

struct Step {
  Vector moved;
  Vector gradient_change;
  float curvature;
};

Vector plus(Vector sum, float factor, const Vector& added) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * added[i];
  return sum;
}

/// The gradient times the estimate of the inverse Hessian.
Vector precondition(Vector direction, const std::deque<Step>& steps) {
  std::vector<float> shares;
  for (const Step& step : std::views::reverse(steps)) {
    shares.push_back(dot(step.moved, direction) / step.curvature);
    direction = plus(std::move(direction), -shares.back(), step.gradient_change);
  }
  const float scale = steps.empty() ? 1 / std::sqrt(dot(direction, direction))
                                    : steps.back().curvature / dot(steps.back().gradient_change,
                                                                   steps.back().gradient_change);
  for (float& value : direction) value *= scale;
  for (const Step& step : steps) {
    const float share = shares.back() - (dot(step.gradient_change, direction) / step.curvature);
    direction = plus(std::move(direction), share, step.moved);
    shares.pop_back();
  }
  return direction;
}

}  // namespace

Vector minimize(const Objective& objective, std::size_t size, double tolerance) {
  Vector point(size);
  Vector gradient(size);
  double value = objective(point, gradient);
  const double enough = tolerance * tolerance * dot(gradient, gradient);
  std::deque<Step> steps;
  for (std::size_t i = 0; i < most_iterations && dot(gradient, gradient) > enough; ++i) {
    throw_if_stop_requested();
    const Vector direction = precondition(gradient, steps);
    Vector next;
    Vector next_gradient(size);
    for (std::size_t halvings = 0;; ++halvings) {
      if (halvings == most_halvings) return point;  // What is left to gain is below the rounding.
      const float length = std::ldexp(1.0F, -static_cast<int>(halvings));
      next = plus(point, -length, direction);
      const double next_value = objective(next, next_gradient);
      if (next_value >= value - (1e-4 * length * dot(gradient, direction))) continue;
      value = next_value;
      break;
    }
    Step step{plus(next, -1, point), plus(next_gradient, -1, gradient)};
    step.curvature = dot(step.moved, step.gradient_change);
    if (step.curvature > 0) steps.push_back(std::move(step));
    if (steps.size() > remembered_steps) steps.pop_front();
    point = std::move(next);
    gradient = std::move(next_gradient);
  }
  return point;
}

}  // namespace domsweep::jobs
