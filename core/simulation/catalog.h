#pragma once

#include <span>
#include <string_view>

#include "core/model/scene.h"

// The selectable methods, each listed once, in the order of its enum. Validation, `physim list`, the reference and the
// tests all read these lists.
namespace physim {

template <class Type>
struct CatalogEntry {
  Type type;
  std::string_view name, summary;
};

struct IntegratorEntry {
  IntegratorType type;
  std::string_view name, summary;
  int order;
  std::string_view other_name;  // may be empty
};

std::span<const IntegratorEntry> integrator_catalog();
std::span<const CatalogEntry<SolverType>> solver_catalog();
std::span<const CatalogEntry<BroadPhaseType>> broad_phase_catalog();
std::span<const CatalogEntry<NarrowPhaseType>> narrow_phase_catalog();

// By either of its names; null if there is none.
const IntegratorEntry* find_integrator(std::string_view name);

const IntegratorEntry& describe(IntegratorType type);
const CatalogEntry<SolverType>& describe(SolverType type);

bool combines(IntegratorType integrator, SolverType solver);

// A value for every option that the solver uses, and none for the others, which a scene must not set.
SolverSettings solver_defaults(SolverType solver, IntegratorType integrator);

}  // namespace physim
