#pragma once

#include "core/model/model.h"

namespace physim {

// Takes the bodies from the pose that the scene draws to the one that its joints' `start` and its couplings ask for,
// with their velocities, and gives the joints their starting coordinates. Throws a SceneError if there is no such pose.
void assemble(const Scene& scene, Model& model, Motion& motion, Poses& poses);

}  // namespace physim
