#pragma once

#include "core/smooth/smooth_model.h"
#include "core/smooth/spatial.h"

namespace physim::smooth {

// The motion of trees on which no row acts, over a number type T, by the articulated-body algorithm.
//
// All is in world axes and about the tree's centre of mass, so nothing is shifted from link to link. The price is that
// a link of the size s at the distance d loses the digits of (d / s)^2. A floating tree is worked on as if its root did
// not slide: neither a shift nor a uniform velocity changes any acceleration.
template <class T>
class TreeDynamics {
 public:
  using Vector = Vector3<T>;
  using MoveKind = JointMotion::Kind;

  TreeDynamics(const Shape& shape, const T* numbers)
      : shape_(shape),
        numbers_(numbers),
        trees_(shape.trees.size()),
        groups_(shape.groups.size()),
        speeds_(shape.speeds),
        needs_(shape.links.size()),
        loads_(shape.has_elements ? shape.links.size() : 0) {}

  // The state begins with the coordinates and the speeds. This comes first, and all that follows is at that state.
  void place(const T* state) {
    state_ = state;
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      find_poses(shape_.trees[i], trees_[i]);
      find_coasting(shape_.trees[i], trees_[i]);
    }
  }

  // Fills in the links' entries, which are by body.
  void find_kinematics(std::span<KinematicsOf<T>> bodies) const {
    for (int index = 0; index < std::ssize(shape_.trees); ++index) {
      const Shape::Tree& tree = shape_.trees[index];
      const Vector center = center_in_world(index),
                   added = tree.center_slides == 0 ? Vector{} : boost(tree, linear_momentum(tree));
      for (const int i : tree.links.all()) {
        const Shape::Link& link = shape_.links[i];
        const GroupWork& work = groups_[link.group];
        const Vector arm = point_of(link, Shape::Group::center);
        bodies[link.body] = {center + arm, work.rotation * matrix_at(link.at + Shape::Link::axes),
                             work.velocity.linear + cross(work.velocity.angular, arm) + added, work.velocity.angular};
      }
    }
  }

  // Lets these wrenches, by body, act on a tree until it is placed again. Returns their power.
  T apply_wrenches(int index, std::span<const KinematicsOf<T>> bodies, std::span<const WrenchOf<T>> wrenches) {
    T power{};
    trees_[index].load = {};
    for (const int i : shape_.trees[index].links.all()) {
      const Shape::Link& link = shape_.links[i];
      const auto& [force, torque] = wrenches[link.body];
      loads_[i] = {-(torque + cross(point_of(link, Shape::Group::center), force)), -force};
      groups_[link.group].force += loads_[i];
      trees_[index].load += force;
      power += dot(force, bodies[link.body].velocity) + dot(torque, bodies[link.body].angular_velocity);
    }
    return power;
  }

  // Writes the rates of the coordinates and the speeds, under these forces on the speeds.
  void accelerate(const T* forces, T* rates) {
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      gather_inertia(shape_.trees[i], forces);
      find_accelerations(shape_.trees[i], trees_[i], rates);
    }
  }

  // After that. Tells whether the inertia that each turn meets has kept nine digits. It is what is left of
  // terms as large as the mass that turns, times the square of its axis's distance from the tree's centre of mass.
  ConditionOf<T> keeps_digits() const {
    constexpr double largest_ratio = 1e7;
    T sum{};
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const Symmetric3<T>& mass = groups_[i].inertia.moving;
      const T term = (mass.xx + mass.yy + mass.zz) * length_squared(groups_[i].anchor);
      for (const Shape::Move& move : moves_of(shape_.groups[i])) {
        for (int k = 0; move.kind != MoveKind::slide && k < move.speeds; ++k) {
          const T ratio = term * speeds_[move.first_speed + k].mobility;
          sum = sum + ratio * ratio;
        }
      }
    }
    return sum < largest_ratio * largest_ratio;
  }

  // After that too. Adds to each link's six loads what its joint passes to the joint's second body, about that body's
  // anchor, over the time h.
  void add_joint_loads(T h, T* loads) {
    for (std::size_t i = 0; i < needs_.size(); ++i) needs_[i] = force_to_move(shape_.links[i]);
    for (std::size_t i = 0; i < loads_.size(); ++i) needs_[i] += loads_[i];
    for (std::size_t i = needs_.size(); i-- > 0;) {
      const Shape::Link& link = shape_.links[i];
      const GroupWork& work = groups_[link.group];
      if (link.parent != none) needs_[link.parent] += needs_[i];
      const Vector anchor = link.is_welded     ? point_of(link, Shape::Link::anchor)
                            : link.is_reversed ? work.anchor + work.unslid
                                               : work.anchor;
      const T signed_time = link.is_reversed ? -h : h;
      const Vector torque = needs_[i].angular - cross(anchor, needs_[i].linear);
      for (int k = 0; k < 3; ++k) {
        loads[6 * i + k] = loads[6 * i + k] + signed_time * needs_[i].linear[k];
        loads[6 * i + 3 + k] = loads[6 * i + 3 + k] + signed_time * torque[k];
      }
    }
  }

  T kinetic_energy(int index) const {
    const Shape::Tree& tree = shape_.trees[index];
    T twice{};
    for (int i = tree.first_group; i < tree.end_group; ++i) {
      const Shape::Group& group = shape_.groups[i];
      if (group.has_inertia) twice = twice + dot(groups_[i].velocity, groups_[i].momentum);
      for (const Shape::Move& move : moves_of(group)) {
        for (int k = move.first_speed; k < move.first_speed + move.speeds; ++k)
          twice = twice + numbers_[shape_.armatures_at + k] * speed(k) * speed(k);
      }
    }
    if (tree.center_slides == 0) return 0.5 * twice;
    const Vector momentum = linear_momentum(tree), added = boost(tree, momentum);
    return 0.5 * twice + dot(added, momentum + 0.5 * numbers_[tree.at + Shape::Tree::mass] * added);
  }

  T potential_of_weight(int index) const {
    const Shape::Tree& tree = shape_.trees[index];
    return -numbers_[tree.at + Shape::Tree::mass] * dot(vector_at(shape_.gravity_at), center_in_world(index));
  }

  // Of a link's own origin, in the world.
  Vector position_of(const Shape::Link& link) const {
    return center_in_world(link.tree) + point_of(link, Shape::Link::origin);
  }
  Vector spin_of(const Shape::Link& link) const { return groups_[link.group].velocity.angular; }
  Vector velocity_of(const Shape::Link& link) const {
    const Shape::Tree& tree = shape_.trees[link.tree];
    const Vector own = groups_[link.group].velocity.linear + cross(spin_of(link), point_of(link, Shape::Link::origin));
    return tree.center_slides == 0 ? own : own + boost(tree, linear_momentum(tree));
  }

 private:
  struct TreeWork {
    Vector center;  // from its base
    Vector load;    // the sum of the elements' forces on it
  };
  // Points are measured from the base at first, and then from the tree's centre of mass.
  struct GroupWork {
    Matrix3<T> rotation;
    Vector center, anchor, unslid;            // the last leads from the anchor back along the joint's slides
    Spatial<T> velocity, coasting, momentum;  // the second is its acceleration while no speed changes
    RigidInertia<T> rigid;
    Spatial<T> coasting_force;
    SpatialInertia<T> inertia;  // with all that hangs on it, as free as its joints leave that
    Spatial<T> force, change;   // what that needs for coasting; and its acceleration beyond coasting
  };
  // With s the axis, U = I s and D = s . U + armature.
  struct SpeedWork {
    Spatial<T> axis, carried;  // s, and U / D
    T free{};                  // its acceleration if the group before it only coasted
    T mobility{};              // 1 / D
  };

  PHYSIM_INLINE Vector vector_at(int at) const { return {numbers_[at], numbers_[at + 1], numbers_[at + 2]}; }
  PHYSIM_INLINE Matrix3<T> matrix_at(int at) const { return {vector_at(at), vector_at(at + 3), vector_at(at + 6)}; }
  PHYSIM_INLINE T speed(int index) const { return state_[shape_.coordinates + index]; }
  std::span<const Shape::Move> moves_of(const Shape::Group& group) const {
    return {shape_.moves.data() + group.first_move, shape_.moves.data() + group.end_move};
  }
  std::span<const Shape::Move> center_slides(const Shape::Tree& tree) const {
    return std::span(shape_.moves).subspan(tree.first_move, tree.center_slides);
  }
  Vector point_of(const Shape::Link& link, int offset) const {
    return groups_[link.group].anchor + groups_[link.group].rotation * vector_at(link.at + offset);
  }
  PHYSIM_INLINE RigidInertia<T> inertia_at(int at, const Vector& center, const Matrix3<T>& rotation) const {
    const T* const own = numbers_ + at + Shape::Group::inertia;
    return RigidInertia<T>::at(center, rotation, numbers_[at + Shape::Group::mass],
                               {own[0], own[1], own[2], own[3], own[4], own[5]});
  }

  Spatial<T> force_to_move(const Shape::Link& link) const {
    const GroupWork& work = groups_[link.group];
    if (link.is_alone) return work.coasting_force + work.rigid * work.change;
    const RigidInertia<T> own = inertia_at(link.at, point_of(link, Shape::Group::center), work.rotation);
    return own * (work.coasting + work.change) + work.velocity.carrying_momentum(own * work.velocity);
  }

  Vector center_in_world(int index) const {
    const Shape::Tree& tree = shape_.trees[index];
    Vector center = trees_[index].center;
    for (const Shape::Move& slide : center_slides(tree)) {
      const Vector axis = vector_at(slide.at);
      center = (center - dot(center, axis) * axis) + state_[slide.coordinate] * axis;
    }
    return center + vector_at(tree.at + Shape::Tree::base);
  }

  Vector linear_momentum(const Shape::Tree& tree) const {
    Vector sum;
    for (int i = tree.first_group; i < tree.end_group; ++i) {
      if (shape_.groups[i].has_inertia) sum += groups_[i].momentum.linear;
    }
    return sum;
  }

  // What gives a floating tree's centre of mass its true velocity.
  Vector boost(const Shape::Tree& tree, const Vector& momentum) const {
    const Vector mean = numbers_[tree.at + Shape::Tree::inverse_mass] * momentum;
    Vector sum;
    for (const Shape::Move& slide : center_slides(tree))
      sum += (speed(slide.first_speed) - dot(mean, vector_at(slide.at))) * vector_at(slide.at);
    return sum;
  }

  void find_poses(const Shape::Tree& tree, TreeWork& whole) {
    Vector moment;
    for (int i = tree.first_group; i < tree.end_group; ++i) {
      const Shape::Group& group = shape_.groups[i];
      GroupWork& work = groups_[i];
      work.anchor = vector_at(group.at + Shape::Group::anchor);
      work.unslid = {};
      if (group.parent == none) {
        work.rotation = Matrix3<T>::identity();
      } else {
        work.rotation = groups_[group.parent].rotation;
        work.anchor = groups_[group.parent].anchor + work.rotation * work.anchor;
      }
      for (const Shape::Move& move : moves_of(group)) make_move(move, work);
      work.center = work.anchor + work.rotation * vector_at(group.at + Shape::Group::center);
      moment += numbers_[group.at + Shape::Group::mass] * work.center;
    }
    whole.center = numbers_[tree.at + Shape::Tree::inverse_mass] * moment;
  }

  PHYSIM_INLINE void make_move(const Shape::Move& move, GroupWork& work) {
    if (move.kind == MoveKind::slide) {
      const Vector axis = work.rotation * vector_at(move.at);
      speeds_[move.first_speed].axis = {{}, axis};
      if (move.is_of_center) return;
      work.anchor += state_[move.coordinate] * axis;
      work.unslid -= state_[move.coordinate] * axis;
    } else if (move.kind == MoveKind::turn) {
      const auto [sine, cosine] = sine_and_cosine(state_[move.coordinate]);
      const Matrix3<T> R = work.rotation * matrix_at(move.at);
      speeds_[move.first_speed].axis.angular = R.z;
      work.rotation = {cosine * R.x + sine * R.y, cosine * R.y - sine * R.x, R.z};
    } else {
      const Matrix3<T> R = work.rotation * matrix_at(move.at);
      for (int k = 0; k < move.speeds; ++k)
        speeds_[move.first_speed + k].axis.angular = R * vector_at(move.at + 9 + 3 * k);
      const T* const q = state_ + move.coordinate;
      work.rotation = R * to_matrix(Quaternion<T>{q[0], q[1], q[2], q[3]});
    }
  }

  // The outward pass of the recursive Newton-Euler algorithm, in which the base accelerates against gravity.
  void find_coasting(const Shape::Tree& tree, const TreeWork& whole) {
    const Vector origin = whole.center;
    for (int i = tree.first_group; i < tree.end_group; ++i) {
      const Shape::Group& group = shape_.groups[i];
      GroupWork& work = groups_[i];
      work.center -= origin;
      work.anchor -= origin;
      Spatial<T> velocity, coasting{{}, -vector_at(tree.at + Shape::Tree::felt_gravity)};
      if (group.parent != none) {
        velocity = groups_[group.parent].velocity;
        coasting = groups_[group.parent].coasting;
      }
      for (const Shape::Move& move : moves_of(group)) {
        if (move.is_of_center || move.speeds == 0) continue;
        Spatial<T> added = motion_of(move.first_speed, move, work);
        for (int k = 1; k < move.speeds; ++k) added += motion_of(move.first_speed + k, move, work);
        coasting += velocity.carrying_motion(added);
        velocity += added;
      }
      work.velocity = velocity;
      work.coasting = coasting;
      if (group.has_inertia) {
        work.rigid = inertia_at(group.at, work.center, work.rotation);
        work.momentum = work.rigid * velocity;
        work.force = work.coasting_force = work.rigid * coasting + velocity.carrying_momentum(work.momentum);
        work.inertia = SpatialInertia<T>::of(work.rigid);
      } else {
        work.force = {};
        work.inertia = {};
      }
    }
  }

  // Every turn of a joint is about its anchor in the group.
  PHYSIM_INLINE Spatial<T> motion_of(int index, const Shape::Move& move, const GroupWork& work) {
    Spatial<T>& axis = speeds_[index].axis;
    if (move.kind != MoveKind::slide) axis.linear = cross(work.anchor, axis.angular);
    return speed(index) * axis;
  }

  void gather_inertia(const Shape::Tree& tree, const T* forces) {
    for (int i = tree.end_group; i-- > tree.first_group;) {
      const Shape::Group& group = shape_.groups[i];
      GroupWork& work = groups_[i];
      for (int k = group.end_speed; k-- > group.first_speed;) {
        SpeedWork& own = speeds_[k];
        const Spatial<T> momentum = work.inertia * own.axis;
        const T mobility = 1 / (dot(own.axis, momentum) + numbers_[shape_.armatures_at + k]);
        const Spatial<T> carried = mobility * momentum;
        const T free = mobility * (forces[k] - dot(own.axis, work.force));
        own.carried = carried;
        own.free = free;
        own.mobility = mobility;
        if (k == group.first_speed && group.parent == none) break;
        work.inertia.subtract(momentum, carried);
        work.force += free * momentum;
      }
      if (group.parent == none) continue;
      groups_[group.parent].inertia.add(work.inertia);
      groups_[group.parent].force += work.force;
    }
  }

  void find_accelerations(const Shape::Tree& tree, const TreeWork& whole, T* rates) {
    T* const accelerations = rates + shape_.coordinates;
    for (int i = tree.first_group; i < tree.end_group; ++i) {
      const Shape::Group& group = shape_.groups[i];
      Spatial<T> change = group.parent == none ? Spatial<T>{} : groups_[group.parent].change;
      for (int k = group.first_speed; k < group.end_speed; ++k) {
        const T acceleration = speeds_[k].free - dot(speeds_[k].carried, change);
        change += acceleration * speeds_[k].axis;
        accelerations[k] = acceleration;
      }
      groups_[i].change = change;
      for (const Shape::Move& move : moves_of(group)) find_coordinate_rates(move, rates + move.coordinate);
    }
    for (const Shape::Move& slide : center_slides(tree)) {
      const Vector of_center =
          vector_at(shape_.gravity_at) + numbers_[tree.at + Shape::Tree::inverse_mass] * whole.load;
      accelerations[slide.first_speed] = dot(of_center, vector_at(slide.at));
    }
  }

  // A swivel's is (0, w / 2) q.
  PHYSIM_INLINE void find_coordinate_rates(const Shape::Move& move, T* rates) const {
    if (move.kind != MoveKind::swivel) {
      rates[0] = speed(move.first_speed);
      return;
    }
    Vector half;
    for (int k = 0; k < move.speeds; ++k) half += 0.5 * speed(move.first_speed + k) * vector_at(move.at + 9 + 3 * k);
    const T* const q = state_ + move.coordinate;
    const Vector vector{q[1], q[2], q[3]}, rate = q[0] * half + cross(half, vector);
    rates[0] = -dot(half, vector);
    for (int k = 0; k < 3; ++k) rates[1 + k] = rate[k];
  }

  const Shape& shape_;
  const T* numbers_;
  const T* state_ = nullptr;
  std::vector<TreeWork> trees_;
  std::vector<GroupWork> groups_;
  std::vector<SpeedWork> speeds_;
  std::vector<Spatial<T>> needs_;  // by link: the force that moves it, and then all that hangs on it too
  std::vector<Spatial<T>> loads_;  // by link, if there are elements: the opposite of their wrench on it
};

}  // namespace physim::smooth
