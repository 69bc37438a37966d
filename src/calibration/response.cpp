#include "calibration/response.hpp"

namespace tilepod::calibration {
namespace {

/// Queues make times a little rough, so slopes are taken over a long stretch.
constexpr double kStretch = 0.1;
constexpr double kLeastSlope = 0.01;
// How far the parameters may move, each weighted by its slope, before a new replay is due.
constexpr double kReachOfTime = 0.03;
constexpr double kReachOfSlopes = 0.25;

const Response::Point* closest(const std::vector<Response::Point>& points, const Eigen::VectorXd& values,
                               double reach) {
  const Response::Point* found = nullptr;
  for (const Response::Point& point : points) {
    // A parameter without a slope may gain one.
    const double distance = (values - point.values).cwiseAbs().dot(point.slopes.cwiseAbs().cwiseMax(kLeastSlope));
    if (distance < reach) found = &point, reach = distance;
  }
  return found;
}

/// A step in the direction that slows the chip down: less of a rate, or more of a cost.
double slowing_step(const chip::Parameter& parameter) {
  const std::string_view unit = parameter.unit;
  return unit.ends_with("/s") || unit.ends_with("/cycle") || unit == "MHz" ? -kStretch : kStretch;
}

/// A chip that has a published value of its own keeps that.
chip::Chip with_values(chip::Chip chip, const Parameters& parameters, const Eigen::VectorXd& values) {
  for (Eigen::Index index = 0; const chip::Parameter* parameter : parameters) {
    const double value = std::clamp(std::exp(values[index++]), parameter->least, parameter->most);
    if (parameter->is_fitted_in(chip) || !chip::is_shipped(chip.name)) parameter->set(chip, value);
  }
  return chip;
}

}  // namespace

double Response::time_at(const Eigen::VectorXd& values) {
  if (as_recorded_ == 0) as_recorded_ = recording_.replay(recording_.chip());
  return std::log(recording_.time() * recording_.replay(with_values(recording_.chip(), parameters_, values)) /
                  as_recorded_);
}

Eigen::VectorXd Response::measure_slopes(const Eigen::VectorXd& values, double time) {
  // One replay shows whether any of those that have had no slope has one now.
  bool tries_all = matters_.empty();
  matters_.resize(parameters_.size());
  Eigen::VectorXd moved = values;
  for (std::size_t index = 0; index < parameters_.size(); ++index)
    moved[Eigen::Index(index)] += matters_[index] ? 0 : slowing_step(*parameters_[index]);
  tries_all = tries_all || time_at(moved) - time > 4 * kLeastSlope * kStretch;

  Eigen::VectorXd slopes = Eigen::VectorXd::Zero(values.size());
  for (std::size_t index = 0; index < parameters_.size(); ++index) {
    if (!tries_all && !matters_[index]) continue;
    const double step = slowing_step(*parameters_[index]);
    const double change = time_at(values + step * Eigen::VectorXd::Unit(values.size(), Eigen::Index(index))) - time;
    matters_[index] = change > kLeastSlope * kStretch;
    slopes[Eigen::Index(index)] = std::max(change, 0.0) / step;
  }
  return slopes;
}

Response::Point Response::near(const Eigen::VectorXd& values) {
  if (const Point* known = closest(timed_, values, kReachOfTime))
    return {values, known->time + known->slopes.dot(values - known->values), known->slopes};
  const double time = time_at(values);
  const Point* sloped = closest(sloped_, values, kReachOfSlopes);
  if (sloped == nullptr) sloped = &sloped_.emplace_back(Point{values, time, measure_slopes(values, time)});
  return timed_.emplace_back(Point{values, time, sloped->slopes});
}

}  // namespace tilepod::calibration
