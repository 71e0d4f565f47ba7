#include "tests/support/random_scenes.h"

namespace physim::test {
namespace {

constexpr double widest_solid = 0.2;  // m
constexpr double clear_height = 0.3;  // m: all that stands in the room is lower

class RandomRoom {
 public:
  explicit RandomRoom(std::uint64_t seed) : random_(seed) {}

  Scene build() {
    choose_method();
    for (int i = 0; i < 3; ++i) {
      scene_.materials.push_back({.friction = pick(5) == 0 ? 0 : random_.between(0.1, 1),
                                  .restitution = pick(2) == 0 ? 0 : random_.between(0, 0.9)});
    }
    BodySpec room = fixed(point({0, 2, 0}));
    room.shape = std::make_shared<ShapeSpec>(
        ShapeSpec{.type = ShapeType::container, .size = {random_room_width, 4, random_room_width}});
    scene_.bodies.push_back(room);
    constexpr std::array furnishings{&RandomRoom::add_wall, &RandomRoom::add_steps, &RandomRoom::add_deck_with_hole};
    (this->*furnishings[pick(furnishings.size())])();
    add_solids(2 + pick(4));
    return scene_;
  }

 private:
  int pick(std::size_t count) { return static_cast<int>(random_.between(0, static_cast<double>(count))); }
  double spread(double low, double high) { return low * math::pow(high / low, random_.between(0, 1)); }

  void choose_method() {
    std::vector<Method> methods = exact_methods();
    std::erase_if(methods, [](const Method& method) { return method.integrator == IntegratorType::euler; });
    methods.insert(methods.end(), 3, {IntegratorType::semi_implicit_euler, SolverType::soft_step});
    scene_ = methods[pick(methods.size())].applied_to({.dt = pick(2) == 0 ? 1.0 / 240 : 1.0 / 500});
    if (scene_.solver.type != SolverType::soft_step && pick(4) == 0) scene_.collision.impacts = ImpactHandling::locate;
  }

  // It stands on the floor.
  void add_block(const Vec3& size, double x, double z) {
    scene_.bodies.push_back(fixed(box(size, {x, size.y / 2, z})));
  }

  void add_wall() {
    const double thickness = spread(0.005, 0.1);
    add_block({thickness, clear_height, random_room_width}, random_.between(-0.2, 0.2), 0);
  }

  void add_steps() {
    const double tread = spread(0.08, 0.3), rise = spread(0.01, clear_height / 3);
    for (int step = 1; step <= 3; ++step) add_block({tread, step * rise, random_room_width}, (step - 2) * tread, 0);
  }

  void add_deck_with_hole() {
    const double hole = spread(0.1, 0.3), height = spread(0.05, clear_height), rim = (random_room_width - hole) / 2;
    for (const double side : {-1.0, 1.0}) {
      add_block({rim, height, random_room_width}, side * (hole + rim) / 2, 0);
      add_block({hole, height, rim}, 0, side * (hole + rim) / 2);
    }
  }

  BodySpec solid(const Vec3& place) {
    const double size = spread(0.05, widest_solid / 2), mass = spread(0.01, 10), flatness = spread(0.15, 1);
    const std::array kinds{ball(size / 2, place, mass),
                           box({size, size * flatness, size * spread(0.3, 1)}, place, mass),
                           rounded(ShapeType::capsule, size * spread(0.1, 0.4), size, place, mass),
                           rounded(ShapeType::cylinder, size * spread(0.1, 0.6), size * flatness, place, mass)};
    BodySpec body = kinds[pick(kinds.size())];
    body.orientation = random_.orientation();
    body.material = pick(scene_.materials.size());
    body.velocity = random_.vector(1) - Vec3{0, 1, 0};
    body.angular_velocity = random_.vector(5);
    return body;
  }

  // One above the other, so that they land on one another.
  void add_solids(int count) {
    constexpr std::array joints{JointType::ball, JointType::hinge, JointType::fixed};
    for (int i = 0; i < count; ++i) {
      const Vec3 place{random_.between(-0.05, 0.05), clear_height + (i + 0.5) * widest_solid,
                       random_.between(-0.05, 0.05)};
      const int index = static_cast<int>(scene_.bodies.size());
      scene_.bodies.push_back(solid(place));
      if (i == 0 || pick(3) != 0) continue;
      const JointType type = joints[pick(joints.size())];
      scene_.joints.push_back(joint(type, index - 1, index, place - Vec3{0, widest_solid / 2, 0}, random_.vector(1)));
      if (type == JointType::hinge && pick(2) == 0) scene_.joints.back().limits = {-0.5, 0.5};
    }
  }

  Random random_;
  Scene scene_;
};

}  // namespace

Scene random_scene(std::uint64_t seed) { return RandomRoom(seed).build(); }

}  // namespace physim::test
