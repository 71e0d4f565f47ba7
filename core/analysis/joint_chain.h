#pragma once

#include <span>
#include <vector>

#include "core/joints/joint.h"
#include "core/model/scene.h"

namespace physim {

struct World;

// What one unit of a coordinate does to the chain's last body, in world axes.
struct ChainTwist {
  Vec3 turn, shift;  // the shift is that of the point which was asked about
};

// The joints that lead from the world, or from a body that is not dynamic, to one body. Its coordinates are the joints'
// own. A hinge or slider has one, on the scale of its `reference`. A universal joint has two angles and a ball a
// rotation vector, which are 0 at the start: the pose at t = 0, once the joints' `start`s have moved the bodies.
class JointChain {
 public:
  struct Link {
    int joint = 0;
    std::size_t first = 0, count = 0;  // its coordinates
  };

  struct Coordinate {
    double low = -infinity, high = infinity;
    bool turns = true;  // an angle, and not a length
    double start = 0;
  };

  // Throws a SceneError if the body hangs on no open chain of such joints.
  JointChain(const Scene& scene, int body);

  const std::vector<Link>& links() const { return links_; }  // from the base outwards
  const std::vector<Coordinate>& coordinates() const { return coordinates_; }
  const Transform& start_pose() const { return X_WB_; }  // of the last body
  // m: from joint to joint and on to this point, as they lie at the start.
  double length_to(const Vec3& start_W) const;

  // The rigid motion that takes the last body from its start to this pose.
  Transform displacement(std::span<const double> values) const { return walk(values, nullptr); }
  // One twist per coordinate, about a point in world coordinates.
  std::vector<ChainTwist> twists(std::span<const double> values, const Vec3& point_W) const;
  // The same pose, with whole turns from the start taken out as far as the limits allow.
  void unwind(std::span<double> values) const;

 private:
  // An elementary motion, in world coordinates at t = 0.
  struct Move {
    using Kind = JointMotion::Kind;

    Kind kind = Kind::turn;
    std::size_t coordinate = 0;
    double sign = 1;  // -1 where the chain passes from a joint's b to its a
    Vec3 anchor, axis;
  };

  void add_joint(const Scene& scene, const World& start, int index, bool reversed);
  Transform walk(std::span<const double> values, ChainTwist* about_origin) const;

  Transform X_WB_;
  std::vector<Link> links_;
  std::vector<Coordinate> coordinates_;
  std::vector<Move> moves_;
};

}  // namespace physim
