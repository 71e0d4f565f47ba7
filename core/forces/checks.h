#pragma once

#include <string>
#include <vector>

#include "core/forces/force_element.h"
#include "core/forces/force_spec.h"

// Checks of the values that forces and vehicles are made from. Each throws a SceneError whose path is `key`.
namespace physim {

double require_positive(double value, const std::string& key);
double require_not_negative(double value, const std::string& key);
double require_within(double value, double low, double high, const std::string& key);
void require_orientation(const Quat& orientation);  // the key is that word

// The axes of something that travels. `up` is made square to `forward`; neither may be zero, nor may they be parallel.
struct Heading {
  Vec3 forward, up;

  Vec3 left() const { return cross(up, forward); }
};
Heading require_heading(const Vec3& forward, const Vec3& up);

bool is_dynamic(const ForceSetup& setup, int body);
// `what` names the thing that needs it, as in "a wing".
int require_dynamic(const ForceSetup& setup, int body, const std::string& key, const std::string& what);
// Two different bodies, of which one at least is dynamic. The path is "bodies".
void require_two_ends(const ForceSetup& setup, int a, int b, const std::string& what);

// The listed bodies, none of them twice and none the world; without a list, all dynamic ones.
std::vector<int> distinct_bodies(const ForceSetup& setup, const BodyList& bodies);
// The same, where every listed body must be dynamic.
std::vector<int> dynamic_bodies(const ForceSetup& setup, const BodyList& bodies, const std::string& what);

}  // namespace physim
