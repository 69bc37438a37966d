#include "calibration/fit.hpp"

#include <fmt/core.h>

#include <cmath>
#include <future>
#include <set>
#include <thread>

namespace tilepod::calibration {
namespace {

/// Errors above this count linearly.
constexpr double kSmallError = 0.05;
/// Queues make times a little rough, so slopes are taken over a long stretch.
constexpr double kProbeFactor = 1.1;
constexpr double kLeastDamping = 0.05;

/// For a positive definite matrix, given with the right side as its last column.
std::vector<double> solve(std::vector<std::vector<double>> rows) {
  for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double factor = rows[row][pivot] / rows[pivot][pivot];
      for (std::size_t col = pivot; row != pivot && col <= rows.size(); ++col)
        rows[row][col] -= factor * rows[pivot][col];
    }
  }
  std::vector<double> solution(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) solution[row] = rows[row].back() / rows[row][row];
  return solution;
}

}  // namespace

Fit::Fit(const chip::Chip& chip, std::vector<Sample> samples, Progress progress)
    : chip_(chip), samples_(std::move(samples)), progress_(std::move(progress)), times_(samples_.size()) {
  for (const chip::Parameter& parameter : chip::parameters()) {
    if (!parameter.is_fitted_in(chip) || parameter.is_whole) continue;
    parameters_.push_back(&parameter);
    values_.push_back(parameter.get(chip));
  }
  times_ = predict(values_, [](std::size_t) { return true; });
}

chip::Chip Fit::with(chip::Chip chip, const Vector& values) const {
  for (std::size_t index = 0; index < values.size(); ++index) parameters_[index]->set(chip, values[index]);
  return chip;
}

Fit::Vector Fit::predict(const Vector& values, const std::function<bool(std::size_t)>& is_wanted) const {
  std::map<const Recording*, std::vector<std::size_t>> users;
  for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
    if (is_wanted(sample)) users[samples_[sample].recording].push_back(sample);
  }
  const std::vector<std::pair<const Recording*, std::vector<std::size_t>>> jobs(users.begin(), users.end());
  Vector times = times_;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t job = next++; job < jobs.size(); job = next++) {
      const auto& [recording, samples] = jobs[job];
      const double time = recording->time_on(with(chip::chip_named(samples_[samples[0]].row->probe.chip), values));
      for (const std::size_t sample : samples) times[sample] = time;
    }
  };
  std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return times;
}

void Fit::measure_slopes() {
  slopes_.resize(parameters_.size());
  for (std::size_t index = 0; index < parameters_.size(); ++index) {
    progress_(fmt::format("varying {}", parameters_[index]->key));
    Vector values = values_;
    values[index] *= kProbeFactor;
    Vector& slopes = slopes_[index];
    const Vector times =
        predict(values, [&](std::size_t sample) { return slopes.empty() || std::abs(slopes[sample]) > 1e-3; });
    slopes.resize(times.size());
    for (std::size_t sample = 0; sample < times.size(); ++sample) {
      slopes[sample] = std::log(times[sample] / times_[sample]) / std::log(kProbeFactor);
    }
  }
}

double Fit::cost(const Vector& times) const {
  double sum = 0;
  for (std::size_t sample = 0; sample < times.size(); ++sample) {
    sum += std::hypot(std::log(times[sample] / samples_[sample].row->nanoseconds), kSmallError);
  }
  return sum;
}

Fit::Vector Fit::stepped(double damping, const std::string& left_out) const {
  const std::size_t count = parameters_.size();
  std::vector<Vector> system(count, Vector(count + 1));
  for (std::size_t row = 0; row < count; ++row) system[row][row] = damping / kSmallError;
  for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
    if (samples_[sample].row->shape == left_out) continue;
    const double error = std::log(times_[sample] / samples_[sample].row->nanoseconds);
    for (std::size_t row = 0; row < count; ++row) {
      const double weighted = slopes_[row][sample] / std::hypot(error, kSmallError);
      for (std::size_t col = 0; col < count; ++col) system[row][col] += weighted * slopes_[col][sample];
      system[row][count] -= weighted * error;
    }
  }
  Vector values = solve(system);
  for (std::size_t index = 0; index < count; ++index) {
    const double value = values_[index] * std::exp(std::clamp(values[index], -0.7, 0.7));
    values[index] =
        std::stod(fmt::format("{:.3g}", std::clamp(value, parameters_[index]->least, parameters_[index]->most)));
  }
  return values;
}

chip::Chip Fit::improve(int steps) {
  constexpr int kMovesForEachSlope = 4;
  for (int step = 0; step < steps; ++step) {
    measure_slopes();
    double damping = kLeastDamping;
    for (int move = 0; move < kMovesForEachSlope; ++move) {
      progress_(fmt::format("step {} of {}", step + 1, steps));
      const Vector values = stepped(damping);
      const Vector times = predict(values, [](std::size_t) { return true; });
      if (cost(times) < cost(times_)) {
        values_ = values;
        times_ = times;
      } else {
        damping *= 6;
      }
    }
  }
  return with(chip_, values_);
}

std::vector<double> Fit::times_when_left_out() {
  if (slopes_.empty()) measure_slopes();
  Vector result = times_;
  std::set<std::string> shapes;
  for (const Sample& sample : samples_) shapes.insert(sample.row->shape);
  for (const std::string& shape : shapes) {
    progress_("leaving out " + shape);
    const auto has_shape = [&](std::size_t sample) { return samples_[sample].row->shape == shape; };
    // Almost no damping, or the present values would carry what the shape has taught.
    const Vector times = predict(stepped(kLeastDamping / 20, shape), has_shape);
    for (std::size_t sample = 0; sample < times.size(); ++sample) {
      if (has_shape(sample)) result[sample] = times[sample];
    }
  }
  return result;
}

}  // namespace tilepod::calibration
