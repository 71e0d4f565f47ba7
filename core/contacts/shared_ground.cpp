#include "core/contacts/shared_ground.h"

#include "core/contacts/pair_view.h"
#include "core/narrowphase/assembly_contact.h"
#include "core/narrowphase/manifold_tools.h"

namespace physim {
namespace {

// One pair's side of the search. The narrow phase takes the ground as shape A, whichever collider is the pair's first.
struct GroundSearch {
  SearchContext context, mirrored;
  std::vector<Manifold> manifolds;
};

// On its own, a pair stays with the face that it last touched while the overlap is shallow, even the side of a tile.
bool has_stale_normal(const PairContacts& contacts, const PairView& view, const GroundSearch& search) {
  for (int i = 0; i < contacts.count; ++i) {
    if (contacts[i].predicted || contacts[i].least_gap() > contacts.margin) continue;
    const Vec3 normal = transposed_times(view.at_a.rotation, contacts[i].normal);
    const auto agrees = [&](const Manifold& manifold) { return dot(manifold.normal, normal) >= flush_cosine; };
    if (std::none_of(search.manifolds.begin(), search.manifolds.end(), agrees)) return true;
  }
  return false;
}

}  // namespace

double share_ground(std::span<NearPair* const> pairs, const Colliders& colliders, const Poses& poses) {
  thread_local std::vector<GroundSearch> searches;
  thread_local std::vector<Ground> grounds;
  const auto view_of = [&](const NearPair& pair) {
    return PairView(colliders.all[pair.colliders.a], colliders.all[pair.colliders.b], colliders, poses);
  };
  if (searches.size() < pairs.size()) searches.resize(pairs.size());
  grounds.clear();
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const PairView view = view_of(*pairs[i]);
    const PairContacts& contacts = *pairs[i]->contacts;
    auto& [context, mirrored, manifolds] = searches[i];
    context.reset(view.size);
    view.recall_overlaps(contacts, context);
    view.recall_loads(contacts, context);
    if (view.looks_ahead(view.travel())) view.plan_courses(view.at_a, view.at_b, true, context);
    manifolds.clear();
    const Transform X_AB = view.relative_pose(view.at_a, view.at_b);
    const double margin = std::isfinite(contacts.margin) ? contacts.margin : view.margin(view.travel());
    if (view.a.dynamic) {
      mirrored = context.mirrored(X_AB);
      grounds.push_back({*view.b.shape, inverse(X_AB), margin, mirrored, manifolds});
    } else {
      grounds.push_back({*view.a.shape, X_AB, margin, context, manifolds});
    }
  }
  const IndexPair first = pairs[0]->colliders;
  const double overlap = ground_contacts(grounds, *colliders.all[pairs[0]->moves_a ? first.a : first.b].shape,
                                         colliders.settings.narrow_phase);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const PairView view = view_of(*pairs[i]);
    GroundSearch& search = searches[i];
    for (Manifold& manifold : search.manifolds) {
      if (!view.a.dynamic) break;
      swap_sides(manifold);
      move_to_frame(search.context.pose_of(manifold, inverse(grounds[i].X_AB)), manifold);
    }
    if (!grounds[i].shares_seam && !has_stale_normal(*pairs[i]->contacts, view, search)) continue;
    replace_manifolds(*pairs[i]->contacts, view.a, view.b, colliders, poses, search.context, search.manifolds);
    pairs[i]->summarise();
  }
  const auto is_compliant = [](const NearPair* pair) { return pair->contacts->has_compliant(); };
  if (!colliders.has_compliance || std::ranges::none_of(pairs, is_compliant)) return overlap;
  double of_rigid = 0;
  for (NearPair* const pair : pairs) of_rigid = std::max(of_rigid, pair->summarise());
  return of_rigid;
}

}  // namespace physim
