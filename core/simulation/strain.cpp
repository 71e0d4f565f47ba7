#include "core/simulation/strain.h"

#include <algorithm>

#include "core/dynamics/constraint_errors.h"

namespace physim {

Strain::Strain(const World& world) : world_(world), is_judged_(is_small_scene(world.model)) {
  for (const Collider& collider : world.model.colliders.all) {
    if (collider.dynamic) thinnest_ = std::min(thinnest_, collider.thickness);
  }
  for (const Joint& joint : world.model.joints) smallest_ = std::min(smallest_, smaller_size(joint, world.model));
}

double Strain::measure(double overlap, double opening) const {
  if (!is_judged_) return 0;
  const Model& model = world_.model;
  double strain = 0;
  // Without continuous collision, the user has asked for bodies to meet only once they overlap.
  if (overlap > sound_overlap_share * thinnest_ && model.colliders.settings.continuous) {
    strain = overlap / (thinnest_ / 2);  // the thinnest body sets the scale that the scene is meant to resolve
    for (const NearPair& pair : world_.state.contacts.pairs()) {
      if (pair.near_points > 0 && !pair.ghost)
        strain = std::max(strain, overlap_of(pair) / (sound_overlap_share * pair.contacts->first.size));
    }
  }
  // Projection closes joints to round-off. Where it could not, those of later steps would only tear them further.
  constexpr double projected_opening_share = 2e-4;
  const double opening_share = world_.method->projects() ? projected_opening_share : sound_opening_share;
  for (std::size_t i = 0; opening > opening_share * smallest_ && i < model.joints.size(); ++i) {
    const double error = error_of(model.joints[i], world_.state.joints[i], world_.state.time);
    strain = std::max(strain, error / (opening_share * smaller_size(model.joints[i], model)));
  }
  return strain > 1 ? strain : 0;
}

bool Strain::objects(double strain, double overlap) const {
  constexpr double least_growth = 1.01;  // an error that stays, as in a press fit, is none of this step's making
  // Where no rigid answer exists, no other attempt would find one.
  const bool is_hopeless = world_.state.watch.has(ConcernKind::crushed);
  return (!is_hopeless && strain > least_growth * world_.state.strain) || loses_contact(overlap);
}

bool Strain::loses_contact(double overlap) const {
  constexpr double deep_share = 0.3;  // of the thinner body: from a half on, the nearest way out may be the far side
  const double before = world_.state.overlap;
  if (!world_.model.colliders.settings.continuous || overlap - before <= deep_share * thinnest_) return false;
  return std::ranges::any_of(world_.state.contacts.pairs(), [&](const NearPair& pair) {
    return pair.near_points > 0 && !pair.ghost && overlap_of(pair) - before > deep_share * pair.contacts->first.size;
  });
}

}  // namespace physim
