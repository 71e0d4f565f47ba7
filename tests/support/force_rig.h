#pragma once

#include <random>
#include <vector>

#include "core/forces/force_element.h"
#include "core/math/elementary.h"

namespace physim {

// Bodies held in any state, so that a force element can be asked about it with no simulation around.
class ForceRig {
 public:
  struct Reading {
    std::vector<Wrench> wrenches;
    std::vector<double> rates;
    double potential = 0, kinetic = 0;
    Work power;
  };

  std::vector<Kinematics> bodies{1};  // the last is the world
  std::vector<double> variables;
  AirSpec air;
  int ground = 0;  // rays meet the plane y = 0 of this body's frame

  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
  }
  Vec3 any_vector(double size) { return {uniform(-size, size), uniform(-size, size), uniform(-size, size)}; }

  // A body in a random state.
  Kinematics& add(BodySpec spec) {
    spec.name = "b" + std::to_string(specs_.size());
    spec.mass = spec.mass.value_or(uniform(1, 3));
    masses_.insert(masses_.end() - 1, spec.type == BodyType::dynamic ? *spec.mass : 0);
    centers_.insert(centers_.end() - 1, spec.center_of_mass.value_or(Vec3{}));
    specs_.push_back(std::move(spec));
    return *bodies.insert(bodies.end() - 1, {any_vector(2), to_matrix(from_rotation_vector(any_vector(2))),
                                             any_vector(3), any_vector(3)});
  }

  ForceSetup setup() const { return {specs_, masses_, centers_, bodies, {0, -9.81, 0}, 1e-3, air}; }
  template <class Spec>
  std::unique_ptr<ForceElement> make(const Spec& spec) const {
    return make_force({"force", spec}, setup());
  }

  Reading read(const ForceElement& element, ThreadPool& pool, int lanes) const {
    Reading reading{std::vector<Wrench>(bodies.size()), std::vector<double>(variables.size())};
    ForceOutput output{reading.wrenches, reading.rates};
    element.apply({0, bodies, variables, Plane(ground), pool, lanes}, output);
    return {std::move(reading.wrenches), std::move(reading.rates), output.potential, output.kinetic, output.power};
  }
  Reading read(const ForceElement& element) const {
    ThreadPool pool(1);
    return read(element, pool, 1);
  }

 private:
  class Plane final : public RayCaster {
   public:
    explicit Plane(int body) : body_(body) {}
    std::optional<GroundHit> cast(std::span<const Kinematics> all, int /*caster*/, const Vec3& origin,
                                  const Vec3& direction, double max_distance) const override {
      const Vec3 normal = all[body_].rotation.y;
      const double distance = dot(all[body_].center - origin, normal) / dot(direction, normal);
      if (distance < 0 || distance > max_distance) return std::nullopt;
      return GroundHit{body_, distance, normal, 0.9};
    }

   private:
    int body_;
  };

  std::vector<BodySpec> specs_;
  std::vector<double> masses_{0};
  std::vector<Vec3> centers_{1};
  std::mt19937_64 random_;
};

}  // namespace physim
