#pragma once

#include "core/narrowphase/piece_pair.h"

namespace physim {

// A contact across a gap keeps B behind a whole plane, which reaches far beyond the pieces. If one of the context's
// courses crosses that plane though the pieces would miss each other, or meet in another way, this replaces the
// manifold by a predicted one. `margin` is that with which the manifold was found.
void look_ahead(const PiecePair& pieces, const SearchContext& context, double margin, Manifold& manifold);

}  // namespace physim
