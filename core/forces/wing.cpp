#include <fmt/format.h>

#include <algorithm>

#include "core/forces/atmosphere.h"
#include "core/forces/attachment.h"
#include "core/forces/checks.h"
#include "core/forces/curve.h"
#include "core/forces/force_element.h"
#include "core/math/elementary.h"
#include "core/math/errors.h"

namespace physim {
namespace {

constexpr double stall_width = 15 * pi / 180;  // rad, over which the flow separates beyond a table's end
constexpr double rounded_pi_excess = 1e-3;     // rad: leaves room for a table that ends at 3.142
constexpr double plate_normal_force = 2;       // the coefficient of a long flat plate, square to the flow

DataTable angle_table(const TableRows& rows, const std::string& key) {
  DataTable table = curve_of(rows, key);
  if (rows.size() < 2) throw SceneError(key, fmt::format("the table '{}' needs two rows at least", key));
  const double widest = std::max(-rows.front()[0], rows.back()[0]);
  if (widest > pi + rounded_pi_excess) {
    throw SceneError(
        key,
        fmt::format(
            "the table '{0}' has an angle of {1:g}, beyond pi: angles are in radians, so write {1:g}*deg for degrees",
            key, widest));
  }
  return table;
}

// How far the flow has separated at this angle: 0 within the table, and 1 well beyond it.
double separation(const DataTable& table, double angle) {
  const double first = table.points().front()[0], last = table.points().back()[0];
  const bool above = angle > last;
  if (!above && angle >= first) return 0;
  const double end = above ? last : -first, beyond = (above ? angle : -angle) - end;
  return std::min(beyond / std::min(stall_width, pi - end), 1.0);
}

// A coefficient over the angle of attack. Beyond its table it passes over to a flat plate's, whose force is normal to
// it.
struct WingCurve {
  DataTable table;
  double (*share_of_normal)(double angle);

  double operator()(double angle) const {
    const double listed = table(angle), lost = separation(table, angle);
    return lost > 0 ? listed + lost * (plate_normal_force * math::sin(angle) * share_of_normal(angle) - listed)
                    : listed;
  }
};

constexpr auto within_half_a_turn = [](double angle) { return std::remainder(angle, 2 * pi); };

// A surface that feels the flow in the plane of its `forward` and `up` axes; the flow along its span slips past.
// Drag is along that flow and lift square to it, each rho A C v^2 / 2.
class Wing final : public TraceableElement<Wing> {
 public:
  Wing(std::string name, const WingSpec& spec, AirSpec air, const ForceSetup& setup)
      : name_(std::move(name)),
        air_(std::move(air)),
        at_(attach_in_body(setup, require_dynamic(setup, spec.body, "body", "a wing"), spec.point)),
        axes_(require_heading(spec.forward, spec.up)),
        area_(require_positive(spec.area, "area")),
        lift_{angle_table(spec.lift, "lift"), math::cos},
        drag_{angle_table(spec.drag, "drag"), math::sin},
        deflection_(spec.deflection) {
    require_none_below_zero(spec.drag, "drag", "a drag coefficient");
  }

  template <class T>
  void act(const ForceInputOf<T>& input, ForceOutputOf<T>& output) const {
    const MovingPointOf<T> P = at_.locate(input);
    const Vector3<T> force = load(input, P).force_W;
    output.wrenches[at_.body].add_at(P.arm, force);
    output.power[WorkSource::drag] += dot(force, P.velocity);
  }

  std::vector<Channel> channels() const override {
    return {{name_, "angle_of_attack", "rad"}, {name_, "airspeed", "m/s"}, {name_, "lift", "N"}, {name_, "drag", "N"}};
  }

  void read_channels(const ForceInput& input, std::span<double> values) const override {
    const Load<double> now = load(input, at_.locate(input));
    values[0] = now.angle;
    values[1] = now.airspeed;
    values[2] = now.lift;
    values[3] = now.drag;
  }

 private:
  template <class T>
  struct Load {
    T angle{}, airspeed{}, lift{}, drag{};
    Vector3<T> force_W;
  };

  template <class T>
  Load<T> load(const ForceInputOf<T>& input, const MovingPointOf<T>& P) const {
    using math::atan2;
    const Matrix3<T>& R_WB = input.bodies[at_.body].rotation;
    const Vector3<T> forward = R_WB * as<T>(axes_.forward), up = R_WB * as<T>(axes_.up),
                     flow = P.velocity - input.value_of(air_.wind);
    const T ahead = dot(flow, forward), sinking = -dot(flow, up);
    const T speed = square_root(ahead * ahead + sinking * sinking);
    if (rarely(speed == 0)) return {};

    const T angle =
        call_own(within_half_a_turn, atan2(without_sign_of_zero(sinking), ahead) + input.value_of(deflection_));
    const T scale = 0.5 * density_at(air_, P.position) * area_ * speed * speed;
    const T lift = scale * call_own(lift_, angle), drag = scale * call_own(drag_, angle);
    const Vector3<T> along = (ahead * forward - sinking * up) / speed,
                     square = (sinking * forward + ahead * up) / speed;
    return {angle, speed, lift, drag, lift * square - drag * along};
  }

  std::string name_;
  AirSpec air_;
  Attachment at_;
  Heading axes_;
  double area_;
  WingCurve lift_, drag_;
  TimeFunction deflection_;
};

}  // namespace

std::unique_ptr<ForceElement> WingSpec::make(const ForceSetup& setup) const {
  return std::make_unique<Wing>(std::string(setup.name), *this, setup.air, setup);
}

}  // namespace physim
