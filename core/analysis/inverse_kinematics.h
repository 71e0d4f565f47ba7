#pragma once

#include <optional>
#include <vector>

#include "core/model/scene.h"

namespace physim {

struct IkGoal {
  int body = 0;
  Vec3 point;  // in the body's frame
  Vec3 target;
  std::optional<Quat> orientation;
  double tolerance = 1e-6;  // m, and rad
};

struct IkSolution {
  struct Joint {
    int joint = 0;
    std::vector<double> values;  // its coordinates: see JointChain
    bool at_limit = false;
    std::vector<bool> are_angles;  // by value; any other is a length
  };

  bool reached = false;
  double error = 0;        // m
  double angle_error = 0;  // rad; 0 unless an orientation was asked for
  Vec3 position;           // of the point
  Quat orientation;
  std::vector<Joint> joints;  // from the base outwards
};

// Joint values within their limits that meet the goal, or else the closest pose that was found. The search begins at
// the pose at t = 0 and widens from there, in the same way every time. Throws SceneError, as JointChain does.
IkSolution solve_inverse_kinematics(const Scene& scene, const IkGoal& goal);

}  // namespace physim
