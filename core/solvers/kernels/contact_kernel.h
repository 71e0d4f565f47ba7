#pragma once

#include "core/solvers/kernels/surface_rows.h"

// A contact is solved in the six components of its relative twist, in the frame (n, s, t): `pressing` holds the
// velocity along n and the turns about s and t, and `sliding` the velocities along s and t and the turn about n.
// A point at (s, t) then has the normal row (1, t, -s) on the first, and the friction rows (1, 0, -t) and (0, 1, s) on
// the second. So each point costs a few products, and the bodies are read and written once for the whole manifold.
namespace physim {

// With `surfaced`, every block of the batch has a Surface.
template <class T, int count, bool substeps, bool surfaced = false>
class ContactKernel {
 public:
  // A contact of one point has too little arithmetic to hide the wait for its data.
  static constexpr bool waits_for_memory = count == 1;

  PHYSIM_INLINE void load(const LaneBatch& batch, const KernelData& data) {
    const LaneBlocks<T, ContactBlock> blocks(data.contacts, batch);
    ends_.load(data.contacts, batch, data.inverse_masses);
    normal_ = blocks.vector(PHYSIM_FIELD(normal));
    tangent_ = blocks.vector(PHYSIM_FIELD(tangent));
    arm_a_ = blocks.vector(PHYSIM_FIELD(arm_a));
    arm_b_ = blocks.vector(PHYSIM_FIELD(arm_b));
    friction_ = blocks.number(PHYSIM_FIELD(friction));
    find_responses();
    if constexpr (surfaced) load_surface(blocks);
    PHYSIM_UNROLL
    for (int i = 0; i < count; ++i) load_point(i, blocks);
    if constexpr (substeps) {
      const auto softness = [&](int i) PHYSIM_LAMBDA -> const SoftCoefficients& {
        return ends_.a.moves[i] && ends_.b.moves[i] ? data.substep->contact : data.substep->static_contact;
      };
      mode_.rate = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return softness(i).rate; });
      mode_.keep = from_lanes<T>([&](int i) PHYSIM_LAMBDA { return 1 - softness(i).leak; });
      mode_.least_bias = -data.substep->push_rate * blocks.number(PHYSIM_FIELD(size));
      split_overlap(from_lanes<T>([&](int i) PHYSIM_LAMBDA { return softness(i).stiffness; }), *data.substep);
      find_slip_rate(data);
      if constexpr (surfaced) start_surface_totals(data);
    }
  }

  PHYSIM_INLINE void warm_start(const KernelData& data) const {
    Parts impulse;
    PHYSIM_UNROLL
    for (const Point& p : points_) {
      add_normal(impulse.pressing, p, p.impulse.x);
      add_friction(impulse.sliding, p, p.impulse.y, p.impulse.z);
    }
    if constexpr (surfaced) {
      impulse.pressing += V{T{}, surface_.couple.impulse.y, surface_.couple.impulse.z};
      impulse.sliding.z += surface_.couple.impulse.x;
    }
    apply<true>(data.velocities, ends_.a.gather(data.velocities), ends_.b.gather(data.velocities), impulse);
  }

  template <Pass pass>
  PHYSIM_INLINE T sweep(const KernelData& data) {
    if constexpr (pass == Pass::relax) follow(*data.substep);
    const LaneTwist<T> a = ends_.a.gather(data.velocities), b = ends_.b.gather(data.velocities);
    Parts velocity = relative(a, b), impulse;
    T residual{};
    if constexpr (surfaced && pass == Pass::push) find_pushes(velocity.pressing, *data.substep);
    PHYSIM_UNROLL
    for (Point& p : points_) solve_normal<pass>(p, velocity.pressing, impulse.pressing, data, residual);
    // Friction waits for the relaxing sweep, so that it never sees the velocity that only undoes an overlap.
    if (pass == Pass::push || (pass == Pass::solve && !data.has_friction)) {
      apply<false>(data.velocities, a, b, impulse);
    } else {
      if constexpr (surfaced)
        surface_.couple.solve_rolling(normal_sum(), responses_.pressing, velocity.pressing, impulse.pressing, residual);
      velocity.sliding += impulse.pressing.x * coupling_[0];
      if constexpr (spread) velocity.sliding += impulse.pressing.y * coupling_[1] + impulse.pressing.z * coupling_[2];
      if constexpr (substeps) {
        velocity.sliding.x += data.substep->middle * mode_.slip_rate_s;
        velocity.sliding.y += data.substep->middle * mode_.slip_rate_t;
        if constexpr (surfaced) velocity.sliding += surface_.mode.belt;
      }
      if constexpr (surfaced)
        surface_.couple.solve_spinning(normal_sum(), responses_.sliding, velocity.sliding, impulse.sliding, residual);
      PHYSIM_UNROLL
      for (Point& p : points_) solve_friction(p, velocity.sliding, impulse.sliding, residual);
      apply<true>(data.velocities, a, b, impulse);
    }
    if constexpr (pass == Pass::solve) mode_.residual = residual;
    if constexpr (pass == Pass::relax) {
      if (data.substep->last_sweep) {
        PHYSIM_UNROLL
        for (Point& p : points_) p.mode.total += p.impulse;
        if constexpr (surfaced) add_to_surface_totals(velocity.pressing);
      }
    }
    return residual;
  }

  PHYSIM_INLINE void store(const LaneBatch& batch, const KernelData& data) const {
    for (int i = 0; i < batch.count; ++i) {
      ContactBlock& block = *data.contacts[batch.first + i].block;
      PHYSIM_UNROLL
      for (int k = 0; k < count; ++k) {
        block.points[k].impulse = lane(points_[k].impulse, i);
        if constexpr (substeps) block.points[k].total = lane(points_[k].mode.total, i);
      }
      if constexpr (surfaced) store_surface(*block.surface, i);
      if constexpr (!substeps) block.residual = lane(mode_.residual, i);
    }
  }

 private:
  using V = Vector3<T>;
  static constexpr bool spread = count > 1 || surfaced;  // a single point is the reference point itself, with no couple

  struct Parts {
    V pressing, sliding;
  };
  struct RigidPoint {
    V bias;
    T normal_response, friction_response;
  };
  struct SoftPoint {
    T start_gap, gap;
    V total;
  };
  struct Place {
    T s, t;
  };
  struct Nowhere {};
  struct Plain {};  // a type of its own, as two empty members of one type would take room
  struct SurfacePoint {
    PushRow<T> push;
    T compliant;          // 1 or 0
    T response, parting;  // the latter when the last substep ended
  };
  struct Point {
    [[no_unique_address]] std::conditional_t<surfaced, SurfacePoint, Plain> surface;
    [[no_unique_address]] std::conditional_t<spread, Place, Nowhere> at;
    T normal_mass, friction_mass;
    V impulse;
    std::conditional_t<substeps, SoftPoint, RigidPoint> mode;
  };
  struct Rigid {
    T residual;
  };
  struct Soft {
    T rate, keep, least_bias;
    T slip_rate_s, slip_rate_t;  // m/s^2
    V lift;                      // the direction of the pressing impulse that undoes the overlap which bears no load,
    T lift_goal;                 // and what lift . displacement must come to in this span
  };
  struct SoftSurface {
    const ContactBlock* compliant[lane_count<T>];  // null where the contact is rigid
    V belt, couple_total;                          // the former in the order of `sliding`
    T stored_total;
  };
  struct SurfaceRows {
    CoupleRows<T> couple;
    [[no_unique_address]] std::conditional_t<substeps, SoftSurface, Nowhere> mode;
  };
  struct Responses {
    Symmetric3<T> pressing, sliding;  // the change in each part's velocity per unit of its own impulse
  };

  PHYSIM_INLINE void find_responses() {
    const InverseMassOf<T>&a = ends_.a.inverse_mass, &b = ends_.b.inverse_mass;
    const V axes[3] = {normal_, tangent_, cross(normal_, tangent_)};
    V moment_a[3], moment_b[3], turn_a[3], turn_b[3], shift[3];
    PHYSIM_UNROLL
    for (int i = 0; i < 3; ++i) {
      moment_a[i] = cross(arm_a_, axes[i]);
      moment_b[i] = cross(arm_b_, axes[i]);
      turn_a[i] = a.angular * moment_a[i];
      turn_b[i] = b.angular * moment_b[i];
      shift[i] = times_each(a.linear + b.linear, axes[i]);
    }
    const auto linear = [&](int i, int j) PHYSIM_LAMBDA {
      return dot(axes[i], shift[j]) + dot(moment_a[i], turn_a[j]) + dot(moment_b[i], turn_b[j]);
    };
    if constexpr (spread) {
      const V twist[3] = {a.angular * axes[0] + b.angular * axes[0], a.angular * axes[1] + b.angular * axes[1],
                          a.angular * axes[2] + b.angular * axes[2]};
      const auto mixed = [&](int along, int about)
                             PHYSIM_LAMBDA { return dot(axes[about], turn_a[along] + turn_b[along]); };
      const auto angular = [&](int i, int j) PHYSIM_LAMBDA { return dot(axes[i], twist[j]); };
      responses_.pressing = {linear(0, 0), angular(1, 1), angular(2, 2), mixed(0, 1), mixed(0, 2), angular(1, 2)};
      responses_.sliding = {linear(1, 1), linear(2, 2), angular(0, 0), linear(1, 2), mixed(1, 0), mixed(2, 0)};
      coupling_[0] = {linear(1, 0), linear(2, 0), mixed(0, 0)};
      coupling_[1] = {mixed(1, 1), mixed(2, 1), angular(0, 1)};
      coupling_[2] = {mixed(1, 2), mixed(2, 2), angular(0, 2)};
    } else {
      coupling_[0] = {linear(1, 0), linear(2, 0), T{}};
      set_masses(points_[0], linear(0, 0), linear(1, 1), linear(2, 2), linear(1, 2));
    }
  }

  // Friction takes one mass for both directions, from the larger eigenvalue of its response. Only then is the fixed
  // point of the projection onto the disc Coulomb's law, whatever the choice of tangents.
  PHYSIM_INLINE static void set_masses(Point& p, T normal, T along_s, T along_t, T across) {
    const T largest = larger_eigenvalue(along_s, along_t, across), floor = round_off_response * (normal + largest);
    if constexpr (surfaced) p.surface.response = normal;
    p.normal_mass = inverse_above(normal, floor);
    p.friction_mass = inverse_above(largest, floor);
    if constexpr (!substeps) {
      p.mode.normal_response = normal;
      p.mode.friction_response = largest;
    }
  }

  PHYSIM_INLINE void load_point(int i, const LaneBlocks<T, ContactBlock>& blocks) {
    Point& p = points_[i];
    p.impulse = blocks.vector(PHYSIM_FIELD(points[i].impulse));
    if constexpr (substeps) {
      p.mode.gap = p.mode.start_gap = blocks.number(PHYSIM_FIELD(points[i].gap));
      p.mode.total = {};
    } else {
      p.mode.bias = blocks.vector(PHYSIM_FIELD(points[i].bias));
      // An idle point may close at any speed.
      p.mode.bias.x = blocks.number([i](const ContactBlock& block)
                                        PHYSIM_LAMBDA { return block.idle[i] ? infinity : block.points[i].bias.x; });
    }
    if constexpr (spread) {
      p.at = {blocks.number(PHYSIM_FIELD(points[i].s)), blocks.number(PHYSIM_FIELD(points[i].t))};
      const V by_s = response_along_s(p), by_t = response_along_t(p);
      set_masses(p, normal_part(normal_response(p), p), by_s.x - p.at.t * by_s.z, by_t.y + p.at.s * by_t.z,
                 by_s.y + p.at.s * by_s.z);
    }
    if constexpr (surfaced) load_push(i, blocks);
    if (i == 3) {  // a manifold of three points has a fourth that can take no impulse
      const auto used = blocks.number([](const ContactBlock& block) PHYSIM_LAMBDA { return 1.0 * block.count; }) > 3.0;
      p.normal_mass = used ? p.normal_mass : T{};
      p.impulse = {used ? p.impulse.x : T{}, used ? p.impulse.y : T{}, used ? p.impulse.z : T{}};
    }
  }

  PHYSIM_INLINE void load_surface(const LaneBlocks<T, ContactBlock>& blocks) {
    surface_.couple.load(blocks, responses_.pressing, responses_.sliding);
    if constexpr (substeps) {
      const V belt = blocks.vector(PHYSIM_FIELD(surface->belt));
      surface_.mode.belt = {dot(tangent_, belt), dot(cross(normal_, tangent_), belt), T{}};
      surface_.couple.bias = {};
      for (int i = 0; i < lane_count<T>; ++i)
        surface_.mode.compliant[i] = blocks.blocks[i]->is_compliant() ? blocks.blocks[i] : nullptr;
    }
  }

  // An idle point, or one that the manifold lacks, is left to the rigid row, which gives it no impulse.
  PHYSIM_INLINE void load_push(int i, const LaneBlocks<T, ContactBlock>& blocks) {
    SurfacePoint& point = points_[i].surface;
    point.compliant = blocks.number([i](const ContactBlock& block) PHYSIM_LAMBDA {
      return block.is_compliant() && i < block.count && (substeps || !block.idle[i]) ? 1.0 : 0.0;
    });
    point.push.set([&](int k) PHYSIM_LAMBDA { return substeps ? PointPush{} : blocks.blocks[k]->surface->pushes[i]; });
  }

  // Each substep takes the law at the depth that has been reached.
  PHYSIM_INLINE void find_pushes(const V& pressing, const SubstepData& substep) {
    if (!any_lane(points_[0].surface.compliant > 0.0)) return;
    V own{};
    for (const Point& p : points_) add_normal(own, p, p.impulse.x);
    const V free = pressing - responses_.pressing * own;
    for (Point& p : points_) {
      const T parting = normal_part(free, p);
      p.surface.push.set([&](int i) PHYSIM_LAMBDA {
        const ContactBlock* const block = surface_.mode.compliant[i];
        if (lane(p.surface.compliant, i) == 0) return PointPush{};
        return block->surface->law.push_over_step(-lane(p.mode.gap, i), lane(parting, i),
                                                  block->count * lane(p.surface.response, i), 1 / substep.inverse_h);
      });
    }
  }

  PHYSIM_INLINE void start_surface_totals(const KernelData& data) {
    const V pressing = relative(ends_.a.gather(data.velocities), ends_.b.gather(data.velocities)).pressing;
    for (Point& p : points_) p.surface.parting = normal_part(pressing, p);
    surface_.mode.couple_total = {};
    surface_.mode.stored_total = T{};
  }

  // An impact may last only a few substeps, so each stores the work at its own mean velocity.
  PHYSIM_INLINE void add_to_surface_totals(const V& pressing) {
    surface_.mode.couple_total += surface_.couple.impulse;
    for (Point& p : points_) {
      const PushRow<T>& push = p.surface.push;
      const T parting = normal_part(pressing, p);
      surface_.mode.stored_total +=
          push.stored_implicitly(p.impulse.x) - 0.5 * push.elastic * (p.surface.parting + parting);
      p.surface.parting = parting;
    }
  }

  PHYSIM_INLINE void store_surface(Surface& surface, int i) const {
    surface.couple = lane(surface_.couple.impulse, i);
    if constexpr (substeps) {
      surface.couple_total = lane(surface_.mode.couple_total, i);
      surface.stored_total = lane(surface_.mode.stored_total, i);
    }
  }

  PHYSIM_INLINE T normal_sum() const {
    T sum{};
    PHYSIM_UNROLL
    for (const Point& p : points_) sum += p.impulse.x;
    return sum;
  }

  // The springs get only as much of the overlap as accounts for the load that the contact carries. The rest was not
  // pressed in by any force, and as a spring it would throw the bodies apart. It is left to `lift_apart`.
  PHYSIM_INLINE void split_overlap(T stiffness, const SubstepData& substep) {
    T overlaps[count], load{}, weighted_squares{};
    mode_.lift = {};
    PHYSIM_UNROLL
    for (int i = 0; i < count; ++i) {
      const Point& p = points_[i];
      overlaps[i] = lane_max(-p.mode.gap, T{});
      if constexpr (surfaced) overlaps[i] = points_[0].surface.compliant > 0.0 ? T{} : overlaps[i];
      const T weighted = p.normal_mass * overlaps[i];
      add_normal(mode_.lift, p, weighted);
      weighted_squares += weighted * overlaps[i];
      load += p.impulse.x;
    }
    const T sprung = stiffness * mode_.lift.x;
    const T unborne = lane_max(sprung - load, T{}) * inverse_above(sprung, T{});
    mode_.lift_goal = substep.lift_share * unborne * weighted_squares;
    PHYSIM_UNROLL
    for (int i = 0; i < count; ++i) points_[i].mode.gap = points_[i].mode.start_gap += unborne * overlaps[i];
  }

  // The rows stay as they were at the span's start, while the surface turns at w. Points that stick then seem to slip
  // at a velocity that grows at w x (v_a - v_b). The surface is taken to be the heavier body's. This holds for small
  // turns only, and fades out beyond them.
  PHYSIM_INLINE void find_slip_rate(const KernelData& data) {
    constexpr double small_turn_squared = 0.04;  // rad^2
    const LaneTwist<T> a = ends_.a.gather(data.velocities), b = ends_.b.gather(data.velocities);
    const auto mobility = [](const V& inverse_mass)
                              PHYSIM_LAMBDA { return inverse_mass.x + inverse_mass.y + inverse_mass.z; };
    const T of_a = mobility(ends_.a.inverse_mass.linear), of_b = mobility(ends_.b.inverse_mass.linear);
    const V spin = a.angular + (of_a * inverse_above(of_a + of_b, T{})) * (b.angular - a.angular);
    const T turn = length_squared(spin) * (data.substep->span * data.substep->span / small_turn_squared);
    const V rate = cross(spin, a.linear - b.linear);
    const T fade = 1.0 / (1.0 + turn * turn);
    mode_.slip_rate_s = fade * dot(tangent_, rate);
    mode_.slip_rate_t = fade * dot(cross(normal_, tangent_), rate);
  }

  PHYSIM_INLINE V normal_response(const Point& p) const {
    const Symmetric3<T>& k = responses_.pressing;
    return V{k.xx, k.xy, k.xz} + p.at.t * V{k.xy, k.yy, k.yz} - p.at.s * V{k.xz, k.yz, k.zz};
  }
  PHYSIM_INLINE V response_along_s(const Point& p) const {
    const Symmetric3<T>& k = responses_.sliding;
    return V{k.xx, k.xy, k.xz} - p.at.t * V{k.xz, k.yz, k.zz};
  }
  PHYSIM_INLINE V response_along_t(const Point& p) const {
    const Symmetric3<T>& k = responses_.sliding;
    return V{k.xy, k.yy, k.yz} + p.at.s * V{k.xz, k.yz, k.zz};
  }

  PHYSIM_INLINE static T normal_part(const V& pressing, [[maybe_unused]] const Point& p) {
    if constexpr (spread) {
      return pressing.x + (pressing.y * p.at.t - pressing.z * p.at.s);
    } else {
      return pressing.x;
    }
  }
  PHYSIM_INLINE static void add_normal(V& pressing, [[maybe_unused]] const Point& p, T impulse) {
    if constexpr (spread) {
      pressing += V{impulse, p.at.t * impulse, -p.at.s * impulse};
    } else {
      pressing.x = impulse;
    }
  }
  PHYSIM_INLINE static void add_friction(V& sliding, [[maybe_unused]] const Point& p, T along_s, T along_t) {
    if constexpr (spread) {
      sliding += V{along_s, along_t, p.at.s * along_t - p.at.t * along_s};
    } else {
      sliding = {along_s, along_t, T{}};
    }
  }

  PHYSIM_INLINE Parts relative(const LaneTwist<T>& a, const LaneTwist<T>& b) const {
    const V linear = (b.linear + cross(b.angular, arm_b_)) - (a.linear + cross(a.angular, arm_a_));
    const V angular = b.angular - a.angular, binormal = cross(normal_, tangent_);
    return {{dot(normal_, linear), dot(tangent_, angular), dot(binormal, angular)},
            {dot(tangent_, linear), dot(binormal, linear), dot(normal_, angular)}};
  }

  template <bool with_friction>
  PHYSIM_INLINE void apply(Twist* all, const LaneTwist<T>& a, const LaneTwist<T>& b, const Parts& impulse) const {
    const V binormal = cross(normal_, tangent_);
    V linear = impulse.pressing.x * normal_;
    if constexpr (with_friction) linear += impulse.sliding.x * tangent_ + impulse.sliding.y * binormal;
    V moment_a = cross(arm_a_, linear), moment_b = cross(arm_b_, linear);
    if constexpr (spread) {
      V couple = impulse.pressing.y * tangent_ + impulse.pressing.z * binormal;
      if constexpr (with_friction) couple += impulse.sliding.z * normal_;
      moment_a += couple;
      moment_b += couple;
    }
    ends_.apply(all, a, b, linear, moment_a, moment_b);
  }

  // Brings the gaps to the bodies' present poses.
  PHYSIM_INLINE void follow(const SubstepData& substep) {
    const LaneTwist<T> a = ends_.a.gather(substep.displacements), b = ends_.b.gather(substep.displacements);
    const Parts moved = relative(a, b);
    PHYSIM_UNROLL
    for (Point& p : points_) p.mode.gap = p.mode.start_gap + normal_part(moved.pressing, p);
    if (substep.last_substep && substep.last_sweep) lift_apart(a, b, moved.pressing, substep);
  }

  // Moves the bodies, and changes no velocity or impulse. What they have moved apart already counts towards the goal,
  // so that a body with many contacts is not lifted by each in full.
  PHYSIM_INLINE void lift_apart(const LaneTwist<T>& a, const LaneTwist<T>& b, const V& moved,
                                const SubstepData& substep) const {
    const V& lift = mode_.lift;
    const T left = mode_.lift_goal - lane_max(spread ? dot(lift, moved) : lift.x * moved.x, T{});
    if (!any_lane(left > 0.0)) return;
    Parts shift;
    if constexpr (spread) {
      shift.pressing = (lane_max(left, T{}) * inverse_above(dot(lift, responses_.pressing * lift), T{})) * lift;
    } else {
      shift.pressing.x = lane_max(left, T{}) * inverse_above(lift.x, T{}) * points_[0].normal_mass;
    }
    apply<false>(substep.displacements, a, b, shift);
  }

  template <Pass pass>
  PHYSIM_INLINE void solve_normal(Point& p, V& velocity, V& sum, const KernelData& data, T& residual) const {
    T start = p.impulse.x, mass = p.normal_mass, bias;
    if constexpr (pass == Pass::solve) {
      bias = p.mode.bias.x;
    } else if constexpr (pass == Pass::relax) {
      bias = lane_max(p.mode.gap, T{}) * data.substep->inverse_h;
    } else {
      const auto apart = p.mode.gap > 0.0;
      const T keep = apart ? splat<T>(1) : mode_.keep;
      bias = apart ? p.mode.gap * data.substep->inverse_h : lane_max(mode_.rate * p.mode.gap, mode_.least_bias);
      start *= keep;
      mass *= keep;
    }
    T impulse = lane_max((start - mass * bias) - mass * normal_part(velocity, p), T{});
    if constexpr (surfaced) {
      if (const auto is_compliant = p.surface.compliant > 0.0; any_lane(is_compliant)) {
        const T parting = normal_part(velocity, p) + (pass == Pass::solve ? bias : T{});
        const T pushed = p.surface.push.impulse(parting - p.surface.response * p.impulse.x, p.surface.response);
        impulse = is_compliant ? pushed : impulse;
      }
    }
    const T change = impulse - p.impulse.x;
    p.impulse.x = impulse;
    add_normal(sum, p, change);
    if constexpr (spread) velocity += change * normal_response(p);
    if constexpr (pass == Pass::solve) residual = lane_max(residual, lane_abs(change) * p.mode.normal_response);
  }

  PHYSIM_INLINE void solve_friction(Point& p, V& velocity, V& sum, [[maybe_unused]] T& residual) const {
    T slip_s = velocity.x, slip_t = velocity.y;
    if constexpr (spread) {
      slip_s -= velocity.z * p.at.t;
      slip_t += velocity.z * p.at.s;
    }
    if constexpr (!substeps) {
      slip_s += p.mode.bias.y;
      slip_t += p.mode.bias.z;
    }
    T along_s = p.impulse.y - p.friction_mass * slip_s, along_t = p.impulse.z - p.friction_mass * slip_t;
    const T shrink = shrink_factor(along_s * along_s + along_t * along_t, friction_ * p.impulse.x);
    along_s *= shrink;
    along_t *= shrink;
    const T change_s = along_s - p.impulse.y, change_t = along_t - p.impulse.z;
    p.impulse.y = along_s;
    p.impulse.z = along_t;
    add_friction(sum, p, change_s, change_t);
    if constexpr (spread) velocity += change_s * response_along_s(p) + change_t * response_along_t(p);
    if constexpr (!substeps) {
      residual = lane_max(residual, lane_max(lane_abs(change_s), lane_abs(change_t)) * p.mode.friction_response);
    }
  }

  LaneEnds<T> ends_;
  V normal_, tangent_, arm_a_, arm_b_;
  T friction_;
  [[no_unique_address]] std::conditional_t<spread, Responses, Nowhere> responses_;
  V coupling_[spread ? 3 : 1];  // the change in the sliding velocities per unit of each pressing impulse
  std::conditional_t<substeps, Soft, Rigid> mode_;
  [[no_unique_address]] std::conditional_t<surfaced, SurfaceRows, Plain> surface_;
  Point points_[count];
};

}  // namespace physim
