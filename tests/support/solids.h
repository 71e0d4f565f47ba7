#pragma once

#include "tests/support/scenes.h"

// One solid built in several ways, and one scene under every way of stepping it.
namespace physim::test {

BodySpec hull(std::vector<Vec3> vertices, const Vec3& position = {}, double mass = 1);
BodySpec compound(const std::vector<BodySpec>& parts);
std::vector<BodySpec> parts_of(const BodySpec& compound);  // as static bodies
BodySpec as_mesh(const BodySpec& boxes);                   // of a box, or of a compound of boxes

// The scene under each solver that can hold a face, each order of integrator, and each way of handling impacts.
std::vector<Scene> each_method(const Scene& scene);
std::string name_of(const Scene& scene);

}  // namespace physim::test
