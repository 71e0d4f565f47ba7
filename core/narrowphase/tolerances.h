#pragma once

// The tolerances that several parts of the narrow phase share. A "share" is a length in units of the smaller piece's
// size, so that no result depends on the scale of a scene.
namespace physim {

// Features within this angle of parallel, in radians, touch along their whole overlap.
constexpr double flush_angle = 0.02;
constexpr double flush_cosine = 1 - flush_angle * flush_angle / 2;

// Directions within this angle, in radians, are the same one, found in two ways.
constexpr double same_angle = 1e-6;
constexpr double same_angle_squared = 1e-12;

// Lengths that differ by less than this share are a tie. It is far above round-off, which must not pick the winner.
constexpr double tie_share = 1e-9;

// Two ways of finding one gap agree if they are within this share: a tilt of `same_angle` makes that much difference.
constexpr double agreement_share = 1e-6;

// Surfaces whose heights differ by less than this share are level. It covers the rounded vertices of a mesh file.
constexpr double level_share = 1e-4;

// Cores that are closer than this share are too close for their offset to give a steady normal.
constexpr double least_offset_share = 1e-3;

// A unit vector is remembered in 16-bit integers, as multiples of one over this.
constexpr double packed_unit = 32000;

}  // namespace physim
