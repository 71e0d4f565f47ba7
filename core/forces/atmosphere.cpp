#include "core/forces/atmosphere.h"

#include <array>

#include "core/math/elementary.h"

namespace physim {
namespace {

constexpr double earth_radius = 6356766;                                       // m
constexpr double gas_constant = 8314.32 / 28.9644;                             // J / (kg K), of dry air
constexpr double hydrostatic_constant = 9.80665 / gas_constant;                // K/m
constexpr double sea_level_temperature = 288.15, sea_level_pressure = 101325;  // K, Pa

// Up to 86 km the air is an ideal gas at rest, whose temperature is linear in geopotential height within each layer.
struct Layer {
  double base = 0, lapse = 0;           // m, K/m
  double temperature = 0, density = 0;  // at the base

  double temperature_at(double height) const { return temperature + lapse * (height - base); }
  double density_at(double height) const {
    if (lapse == 0) return density * math::exp(-hydrostatic_constant * (height - base) / temperature);
    return density * math::pow(temperature / temperature_at(height), 1 + hydrostatic_constant / lapse);
  }
};

std::array<Layer, 7> stack_layers() {
  std::array<Layer, 7> layers{
      {{0, -6.5e-3}, {11e3, 0}, {20e3, 1e-3}, {32e3, 2.8e-3}, {47e3, 0}, {51e3, -2.8e-3}, {71e3, -2e-3}}};
  layers[0].temperature = sea_level_temperature;
  layers[0].density = sea_level_pressure / (gas_constant * sea_level_temperature);
  for (std::size_t i = 1; i < layers.size(); ++i) {
    layers[i].temperature = layers[i - 1].temperature_at(layers[i].base);
    layers[i].density = layers[i - 1].density_at(layers[i].base);
  }
  return layers;
}

// Higher up the gases separate, and the standard gives tables: altitude (km) and density.
constexpr std::array<std::array<double, 2>, 21> upper_rows{
    {{86, 6.958e-6},   {90, 3.416e-6},   {100, 5.604e-7},  {110, 9.708e-8},  {120, 2.222e-8},  {130, 8.152e-9},
     {140, 3.831e-9},  {150, 2.076e-9},  {180, 5.194e-10}, {200, 2.541e-10}, {250, 6.073e-11}, {300, 1.916e-11},
     {350, 7.014e-12}, {400, 2.803e-12}, {450, 1.184e-12}, {500, 5.215e-13}, {600, 1.137e-13}, {700, 3.070e-14},
     {800, 1.136e-14}, {900, 5.759e-15}, {1000, 3.561e-15}}};

// Exponential between rows, and beyond the last.
double upper_density(double kilometres) {
  std::size_t above = 1;
  while (above + 1 < upper_rows.size() && upper_rows[above][0] < kilometres) ++above;
  const auto [low, low_density] = upper_rows[above - 1];
  const auto [high, high_density] = upper_rows[above];
  return low_density * math::pow(high_density / low_density, (kilometres - low) / (high - low));
}

}  // namespace

double standard_density(double altitude) {
  constexpr double kilometre = 1e3;  // m
  if (altitude > kilometre * upper_rows[0][0]) return upper_density(altitude / kilometre);
  static const std::array<Layer, 7> layers = stack_layers();
  constexpr double lowest = -5e3;  // m, where the standard ends
  if (altitude < lowest) altitude = lowest;
  const double height = earth_radius * altitude / (earth_radius + altitude);  // geopotential
  std::size_t layer = 0;
  while (layer + 1 < layers.size() && layers[layer + 1].base <= height) ++layer;
  return layers[layer].density_at(height);
}

}  // namespace physim
