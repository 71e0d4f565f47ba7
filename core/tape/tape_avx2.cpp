#include "core/tape/tape_kernel.h"

namespace physim {

void play_avx2(const Playback& playback) { play_in<Lanes4, Tape::most_lanes>(playback); }

}  // namespace physim
