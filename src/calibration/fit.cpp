#include "calibration/fit.hpp"

#include <fmt/core.h>

#include <Eigen/Cholesky>
#include <future>
#include <numeric>
#include <thread>

#include "calibration/response.hpp"

namespace tilepod::calibration {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// About how well a time can be met at best.
constexpr double kSmallError = 0.05;
/// A prior is taken to be right within a factor of 2.
constexpr double kPriorSpread = 0.7;
constexpr double kLongestStep = 0.5;
/// Times have kinks, between which full steps would swing for ever.
constexpr double kShortening = 0.75;

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

double usual_error(const std::vector<double>& errors) {
  return std::max(std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size()), kSmallError);
}

}  // namespace

class Fit::Solver {
 public:
  Solver(chip::Chip chip, const std::vector<Row>& rows, const std::vector<Recording>& recordings, int steps,
         Progress progress)
      : chip_(std::move(chip)), rows_(rows), steps_(steps), progress_(std::move(progress)) {
    for (const chip::Parameter& parameter : chip::parameters()) {
      if (parameter.is_fitted_in(chip_) && !parameter.is_whole && prior_of(parameter) > 0 && parameter.get(chip_) > 0)
        parameters_.push_back(&parameter);
    }
    priors_ = logarithms([this](const chip::Parameter& parameter) { return prior_of(parameter); });
    for (const Recording& recording : recordings) responses_.emplace_back(recording, parameters_);
    for (const Row& row : rows) ++rows_of_kernel_[row.kernel];
  }

  Result to_all() {
    const VectorXd present = logarithms([this](const chip::Parameter& parameter) { return parameter.get(chip_); });
    VectorXd values = steps_ > 0 ? fit_without("", steps_) : present;
    const MatrixXd covariance = linearise(values, "").first.ldlt().solve(MatrixXd::Identity(size(), size()));
    Result result{chip_, {}, {}};
    for (Eigen::Index index = 0; index < size(); ++index) {
      const chip::Parameter& parameter = *parameters_[index];
      const double spread = std::exp(std::sqrt(covariance(index, index)));
      result.spreads.emplace_back(&parameter, spread);
      if (steps_ == 0) continue;
      // What no row depends on stays as it is.
      const bool is_untouched = spread > 0.999 * std::exp(kPriorSpread);
      const double value = std::clamp(std::exp(values[index]), parameter.least, parameter.most);
      if (!is_untouched) {
        result.chip.priors[parameter.key] = prior_of(parameter);
        parameter.set(result.chip, std::stod(fmt::format("{:.3g}", value)));
        result.chip.sources[parameter.key] =
            is_determined(spread) ? "fitted" : "fitted, but the data cannot determine it";
      }
      values[index] = std::log(parameter.get(result.chip));
    }
    result.times.resize(rows_.size());
    for_each_in_parallel(rows_.size(),
                         [&](std::size_t row) { result.times[row] = std::exp(responses_[row].time_at(values)); });
    return result;
  }

  std::vector<double> times_when_left_out() {
    std::vector<double> times(rows_.size());
    for (const auto& [kernel, count] : rows_of_kernel_) {
      const VectorXd values = fit_without(kernel, steps_ > 0 ? steps_ : kUsualSteps);
      for_each_in_parallel(rows_.size(), [&, &left_out = kernel](std::size_t row) {
        if (rows_[row].kernel == left_out) times[row] = std::exp(responses_[row].time_at(values));
      });
    }
    return times;
  }

 private:
  Eigen::Index size() const { return std::ssize(parameters_); }

  double prior_of(const chip::Parameter& parameter) const {
    const auto prior = chip_.priors.find(parameter.key);
    return prior != chip_.priors.end() ? prior->second : parameter.get(chip_);
  }

  VectorXd logarithms(const std::function<double(const chip::Parameter&)>& value_of) const {
    return VectorXd::NullaryExpr(size(), [&](Eigen::Index index) { return std::log(value_of(*parameters_[index])); });
  }

  /// The curvature and the gradient of the cost.
  std::pair<MatrixXd, VectorXd> linearise(const VectorXd& values, const std::string& left_out) {
    const auto counts = [&left_out](const Row& row) { return row.kernel != left_out && !row.is_stand_in; };
    std::vector<Response::Point> points(rows_.size());
    for_each_in_parallel(rows_.size(), [&](std::size_t row) {
      if (counts(rows_[row])) points[row] = responses_[row].near(values);
    });
    const auto error_of = [&](std::size_t row) { return points[row].time - std::log(rows_[row].nanoseconds); };
    // What the model lacks for one kind of kernel should not bend the parameters of all others.
    std::map<std::string, std::vector<double>> errors_by_kind;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (counts(rows_[row])) errors_by_kind[rows_[row].kind].push_back(std::abs(error_of(row)));
    }

    MatrixXd curvature = MatrixXd::Identity(size(), size()) / (kPriorSpread * kPriorSpread);
    VectorXd gradient = curvature * (values - priors_);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (!counts(rows_[row])) continue;
      const double error = error_of(row);
      // Errors above the usual count linearly. The rows of one kernel err together, so each counts for less.
      const double usual = usual_error(errors_by_kind[rows_[row].kind]);
      const double weight = 1 / (usual * std::hypot(error, usual) * std::sqrt(rows_of_kernel_[rows_[row].kernel]));
      curvature += weight * points[row].slopes * points[row].slopes.transpose();
      gradient += weight * error * points[row].slopes;
    }
    return {curvature, gradient};
  }

  VectorXd fit_without(const std::string& left_out, int steps) {
    VectorXd values = priors_;
    double longest = kLongestStep;
    for (int step = 0; step < steps; ++step) {
      progress_(fmt::format("step {} of {}{}", step + 1, steps, left_out.empty() ? "" : ", without " + left_out));
      const auto [curvature, gradient] = linearise(values, left_out);
      values -= curvature.ldlt().solve(gradient).cwiseMax(-longest).cwiseMin(longest);
      if (step >= 2) longest *= kShortening;
    }
    return values;
  }

  chip::Chip chip_;
  const std::vector<Row>& rows_;
  int steps_;
  Progress progress_;
  Parameters parameters_;
  VectorXd priors_;
  std::vector<Response> responses_;
  std::map<std::string, int> rows_of_kernel_;
};

Fit::Fit(const chip::Chip& chip, const std::vector<Row>& rows, const std::vector<Recording>& recordings, int steps,
         Progress progress)
    : solver_(std::make_unique<Solver>(chip, rows, recordings, steps, std::move(progress))) {}

Fit::~Fit() = default;

Fit::Result Fit::to_all() { return solver_->to_all(); }

std::vector<double> Fit::times_when_left_out() { return solver_->times_when_left_out(); }

}  // namespace tilepod::calibration
