#include "core/forces/checks.h"

#include <fmt/format.h>

#include "core/math/errors.h"

namespace physim {
namespace {

[[noreturn]] void refuse(const std::string& key, const std::string& demand, double value) {
  throw SceneError(key, fmt::format("'{}' must {}, but is {:g}", key.substr(key.rfind('.') + 1), demand, value));
}

Vec3 require_direction(const Vec3& axis, const std::string& key) {
  if (!(length(axis) > 0)) throw SceneError(key, fmt::format("'{}' is zero, and so has no direction", key));
  return normalized(axis);
}

}  // namespace

double require_positive(double value, const std::string& key) {
  if (!(value > 0) || !std::isfinite(value)) refuse(key, "be positive", value);
  return value;
}

double require_not_negative(double value, const std::string& key) {
  if (!(value >= 0) || !std::isfinite(value)) refuse(key, "not be negative", value);
  return value;
}

double require_within(double value, double low, double high, const std::string& key) {
  if (!(value >= low && value <= high)) refuse(key, fmt::format("lie between {:g} and {:g}", low, high), value);
  return value;
}

void require_orientation(const Quat& orientation) {
  if (!std::isnormal(dot(orientation, orientation)))
    throw SceneError("orientation", "'orientation' must be finite and not zero");
}

Heading require_heading(const Vec3& forward, const Vec3& up) {
  const Vec3 ahead = require_direction(forward, "forward"), raised = require_direction(up, "up");
  const Vec3 square = raised - dot(raised, ahead) * ahead;
  constexpr double least_sine = 1e-6;  // below it, the rounding of typed numbers would decide which way is up
  if (length(square) < least_sine) throw SceneError("up", "'up' is parallel to 'forward'");
  return {ahead, normalized(square)};
}

bool is_dynamic(const ForceSetup& setup, int body) {
  return body != world && setup.specs[body].type == BodyType::dynamic;
}

int require_dynamic(const ForceSetup& setup, int body, const std::string& key, const std::string& what) {
  if (is_dynamic(setup, body)) return body;
  if (body == world) throw SceneError(key, fmt::format("{} needs a dynamic body, and the world cannot move", what));
  const BodySpec& spec = setup.specs[body];
  throw SceneError(key, fmt::format("{} needs a dynamic body, but '{}' is {}", what, spec.name,
                                    spec.type == BodyType::fixed ? "static" : "kinematic"));
}

void require_two_ends(const ForceSetup& setup, int a, int b, const std::string& what) {
  if (a == b) {
    const std::string name = a == world ? "world" : setup.specs[a].name;
    throw SceneError("bodies", what + " cannot join '" + name + "' to itself");
  }
  if (!is_dynamic(setup, a) && !is_dynamic(setup, b)) {
    throw SceneError("bodies", what + " needs a dynamic body at one end at least");
  }
}

std::vector<int> distinct_bodies(const ForceSetup& setup, const BodyList& bodies) {
  std::vector<int> found;
  if (!bodies) {
    for (int body = 0; body < static_cast<int>(setup.specs.size()); ++body) {
      if (is_dynamic(setup, body)) found.push_back(body);
    }
    return found;
  }
  std::vector<bool> seen(setup.specs.size());
  for (const int body : *bodies) {
    const std::string key = fmt::format("bodies.{}", found.size());
    if (body == world) throw SceneError(key, "the world is no body that this force can act on");
    if (seen[body]) throw SceneError(key, fmt::format("'{}' is listed twice", setup.specs[body].name));
    seen[body] = true;
    found.push_back(body);
  }
  return found;
}

std::vector<int> dynamic_bodies(const ForceSetup& setup, const BodyList& bodies, const std::string& what) {
  std::vector<int> found = distinct_bodies(setup, bodies);
  for (std::size_t i = 0; i < found.size(); ++i) require_dynamic(setup, found[i], fmt::format("bodies.{}", i), what);
  return found;
}

}  // namespace physim
