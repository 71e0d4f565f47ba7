#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/math/quat.h"
#include "core/math/time_function.h"

namespace physim {

// The engine's own. Each description below has a `make`, in the file of its name, with which the engine builds the
// force.
class ForceElement;
struct ForceSetup;

struct AirSpec {
  std::optional<double> density = 1.225;  // kg/m^3; none for the standard atmosphere
  double viscosity = 1.81e-5;             // Pa s
  TimeVector wind;
};

// Body indices; none means every dynamic body.
using BodyList = std::optional<std::vector<int>>;

struct SpringSpec {
  int a = 0, b = 0;
  std::optional<Vec3> anchor_a, anchor_b;  // in world coordinates as drawn; by default the bodies' origins
  double stiffness = 0, damping = 0;
  std::optional<double> length;
  double slack = 0;  // m: it may be this much shorter than `length` before it pushes

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

// The four coefficients are along, or about, the bushing's own axes, which turn with a.
struct BushingSpec {
  int a = 0, b = 0;
  std::optional<Vec3> anchor;               // in world coordinates as drawn; by default b's origin
  Quat orientation;                         // of its axes in the world as drawn
  Vec3 stiffness, damping;                  // N/m and N s/m
  Vec3 angular_stiffness, angular_damping;  // N m/rad and N m s/rad

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

struct AppliedSpec {
  int body = 0;
  TimeVector force, torque;
  std::optional<Vec3> point;  // in the body's frame; by default the centre of mass
  bool in_body_frame = false;

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

struct DampingSpec {
  BodyList bodies;
  double linear = 0, angular = 0;

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

struct GravitationSpec {
  BodyList bodies;               // a static or kinematic one attracts, and is not moved
  double constant = 6.6743e-11;  // G, m^3 / (kg s^2)
  double softening = 0;          // m

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

struct DragSpec {
  BodyList bodies;
  std::optional<double> area;       // m^2; by default the shape's cross-section across the flow
  double coefficient = 0;           // the laminar one, if there is a turbulent one
  std::optional<double> turbulent;  // holds from `reynolds` upwards
  double reynolds = 2.5e5;

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

struct MagnusSpec {
  BodyList bodies;
  std::optional<double> area;         // m^2; by default from the shape
  std::optional<double> coefficient;  // by default from the spin of a sphere or cylinder

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

// Rows of (x, y), with x rising.
using TableRows = std::vector<std::array<double, 2>>;

// The point and the axes are in the body's frame.
struct WingSpec {
  int body = 0;
  std::optional<Vec3> point;  // by default the centre of mass
  double area = 0;            // m^2
  Vec3 forward{1, 0, 0}, up{0, 1, 0};
  TableRows lift, drag;     // coefficients over the angle of attack
  TimeFunction deflection;  // rad, leading edge up

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

// Its force is minus the gradient of a formula of positions, which counts as potential energy.
struct PotentialSpec {
  std::string energy;

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

// A fluid's resistance to a box or an ellipsoid that a body carries.
struct FluidSpec {
  int body = 0;
  bool is_ellipsoid = false;
  Vec3 size;                  // m: full lengths along its axes
  std::optional<Vec3> point;  // its centre in the body's frame; by default the centre of mass
  Quat orientation;           // of its axes in the body's frame
  double density = 0;         // kg/m^3
  double viscosity = 0;       // Pa s
  Vec3 flow;                  // m/s: the fluid's own velocity
  // Of an ellipsoid: blunt, slender and angular drag, and Kutta and Magnus lift.
  std::array<double, 5> coefficients{0.5, 0.25, 1.5, 1, 1};

  std::unique_ptr<ForceElement> make(const ForceSetup& setup) const;
};

struct ForceSpec {
  std::string name;
  // The list of forces.
  std::variant<SpringSpec, AppliedSpec, DampingSpec, GravitationSpec, DragSpec, MagnusSpec, WingSpec, BushingSpec,
               PotentialSpec, FluidSpec>
      element;
};

}  // namespace physim
