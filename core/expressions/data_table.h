#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace physim {

// A function of one number that is given by points, such as measured data. Formulas call it by its name.
class DataTable {
 public:
  enum class Interpolation { linear, step, cubic };  // a step holds each y up to the next x; a cubic is not-a-knot
  enum class Outside { hold, repeat, error };
  using Points = std::vector<std::array<double, 2>>;
  struct Reading {
    double value, slope;
  };

  struct BadPoint : std::invalid_argument {
    BadPoint(std::size_t point, const std::string& cause) : std::invalid_argument(cause), index(point) {}
    std::size_t index;
  };

  // Throws BadPoint unless there are two or more, all finite, and x rises.
  DataTable(std::string name, Points points, Interpolation interpolation = Interpolation::linear,
            Outside outside = Outside::hold);

  // Its cost does not grow with the number of points. Both numbers are NaN for an x that the table refuses.
  Reading at(double x) const;
  bool refuses(double x) const;
  double operator()(double x) const { return at(x).value; }

  const std::string& name() const { return name_; }
  const Points& points() const { return points_; }
  Outside outside() const { return outside_; }

 private:
  void check_points() const;
  void find_slopes();
  std::size_t bucket_of(double x) const;
  std::size_t interval_of(double x) const;

  std::string name_;
  Points points_;
  Interpolation interpolation_;
  Outside outside_;
  std::vector<double> slopes_;  // of a cubic, at each point
  // The range of x is cut into equal buckets, one for each point. This is the first point in or after each.
  std::vector<std::uint32_t> first_points_;
  double buckets_per_unit_ = 0;
};

}  // namespace physim
