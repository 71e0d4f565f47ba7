// The two stateless models of fluid forces in MuJoCo's documentation, under "Computation: Fluid forces". Velocities are
// in the shape's axes, and relative to the fluid.
#include <algorithm>

#include "core/forces/attachment.h"
#include "core/forces/checks.h"
#include "core/forces/force_element.h"
#include "core/math/elementary.h"
#include "core/math/errors.h"

namespace physim {
namespace {

// For each axis, a function of the values along it and along the next two.
template <class Function>
Vec3 by_axis(const Vec3& values, const Function& function) {
  return {function(values.x, values.y, values.z), function(values.y, values.z, values.x),
          function(values.z, values.x, values.y)};
}

double fourth_power(double x) { return x * x * x * x; }

// Each face has the drag of a flat plate.
class BoxInFluid {
 public:
  explicit BoxInFluid(const FluidSpec& spec)
      : pushing_(spec.density / 2 * by_axis(spec.size, [](double, double b, double c) { return b * c; })),
        turning_(spec.density / 64 * by_axis(spec.size, [](double a, double b, double c) {
                   return a * (fourth_power(b) + fourth_power(c));
                 })) {}

  template <class T>
  WrenchOf<T> load(const Vector3<T>& v, const Vector3<T>& w) const {
    return {-times_each(as<T>(pushing_), times_each(abs_each(v), v)),
            -times_each(as<T>(turning_), times_each(abs_each(w), w))};
  }

 private:
  Vec3 pushing_, turning_;
};

// Lamb's coefficient along the radius a: a b c times the integral of dl / sqrt((a^2 + l)^3 (b^2 + l) (c^2 + l)) from 0
// to infinity. Over log l the integrand is smooth and dies away at both ends, so the trapezoidal rule is exact to
// round-off.
double lamb_coefficient(double a, double b, double c) {
  constexpr double spacing = 0.4, margin = 36;
  const double first = 2 * math::log(std::min({a, b, c})) - margin, last = 2 * math::log(std::max({a, b, c})) + margin;
  double sum = 0;
  for (int i = 0; first + i * spacing < last; ++i) {
    const double l = math::exp(first + i * spacing);
    sum += l / ((a * a + l) * std::sqrt((a * a + l) * (b * b + l) * (c * c + l)));
  }
  return a * b * c * spacing * sum;
}

// Of the added mass, only the terms in the velocities are taken, and not those in the accelerations.
class EllipsoidInFluid {
 public:
  explicit EllipsoidInFluid(const FluidSpec& spec) : density_(spec.density), coefficients_(spec.coefficients) {
    const Vec3 r = spec.size / 2;
    const double most = std::max({r.x, r.y, r.z}), middle = r.x + r.y + r.z - most - std::min({r.x, r.y, r.z});
    const double slender = coefficients_[1], angular = coefficients_[2];
    displaced_ = density_ * 4 / 3 * pi * r.x * r.y * r.z;
    largest_area_ = pi * most * middle;
    squared_sections_ = by_axis(r, [](double, double b, double c) { return b * b * c * c; });
    turning_ = 8 * pi / 15 * by_axis(r, [&](double a, double b, double c) {
                 return (angular - slender) * a * fourth_power(std::max(b, c)) + slender * middle * fourth_power(most);
               });
    const Vec3 lamb = by_axis(r, lamb_coefficient), squares = times_each(r, r);
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      const double difference = squares[j] - squares[k];
      const double divisor = std::abs(2 * difference + (squares[j] + squares[k]) * (lamb[j] - lamb[k]));
      added_mass_[i] = displaced_ * lamb[i] / (2 - lamb[i]);
      if (divisor > 0)
        added_inertia_[i] = displaced_ / 5 * difference * difference * std::abs(lamb[k] - lamb[j]) / divisor;
    }
  }

  template <class T>
  WrenchOf<T> load(const Vector3<T>& v, const Vector3<T>& w) const {
    const auto [blunt, slender, angular, kutta, magnus] = coefficients_;
    const Vector3<T> momentum = times_each(as<T>(added_mass_), v);
    WrenchOf<T> load{cross(momentum, w) + magnus * displaced_ * cross(w, v),
                     cross(momentum, v) + cross(times_each(as<T>(added_inertia_), w), w) -
                         density_ * length(times_each(as<T>(turning_), w)) * w};
    if (!usually(length(v) > 0)) return load;
    const Vector3<T> way = normalized(v), normal = times_each(as<T>(squared_sections_), way);
    const T along = dot(normal, way), area = pi * square_root(length_squared(normal) / along);
    load.force += kutta * density_ * area * along / length_squared(normal) * cross(cross(normal, v), v);
    load.force -= density_ * length(v) * (blunt * area + slender * (largest_area_ - area)) * v;
    return load;
  }

 private:
  double density_, displaced_ = 0, largest_area_ = 0;
  std::array<double, 5> coefficients_;
  Vec3 squared_sections_, turning_, added_mass_, added_inertia_;
};

// To the form's own load, viscosity adds Stokes's drag on a ball of its mean size.
template <class Form>
class Fluid final : public TraceableElement<Fluid<Form>> {
 public:
  Fluid(const FluidSpec& spec, const ForceSetup& setup)
      : at_(attach_in_body(setup, require_dynamic(setup, spec.body, "body", "a fluid's force"), spec.point)),
        R_BF_(to_matrix(spec.orientation)),
        flow_(spec.flow),
        form_(spec) {
    const double diameter = (spec.size.x + spec.size.y + spec.size.z) / 3;
    damping_ = 3 * pi * spec.viscosity * diameter;
    angular_damping_ = pi * spec.viscosity * diameter * diameter * diameter;
  }

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const KinematicsOf<T>& body = input.bodies[at_.body];
    const Matrix3<T> R_WF = body.rotation * as<T>(R_BF_);
    const MovingPointOf<T> P = at_.locate(input);
    const Vector3<T> v = transposed_times(R_WF, P.velocity - as<T>(flow_)),
                     w = transposed_times(R_WF, body.angular_velocity);
    const WrenchOf<T> load = form_.load(v, w);
    const Vector3<T> force = R_WF * (load.force - damping_ * v), torque = R_WF * (load.torque - angular_damping_ * w);
    output.wrenches[at_.body].add_at(P.arm, force);
    output.wrenches[at_.body].torque += torque;
    output.power[WorkSource::drag] += dot(force, P.velocity) + dot(torque, body.angular_velocity);
  }

 private:
  Attachment at_;
  Mat3 R_BF_;
  Vec3 flow_;
  Form form_;
  double damping_ = 0, angular_damping_ = 0;
};

}  // namespace

std::unique_ptr<ForceElement> FluidSpec::make(const ForceSetup& setup) const {
  for (int axis = 0; axis < 3; ++axis) require_positive(size[axis], "size");
  require_not_negative(density, "density");
  require_not_negative(viscosity, "viscosity");
  require_orientation(orientation);
  if (is_ellipsoid) return std::make_unique<Fluid<EllipsoidInFluid>>(*this, setup);
  return std::make_unique<Fluid<BoxInFluid>>(*this, setup);
}

}  // namespace physim
