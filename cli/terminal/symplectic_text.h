#pragma once

#include <optional>
#include <string_view>

#include "cli/terminal/table.h"
#include "core/simulation/catalog.h"

// Being symplectic belongs to an integrator together with a solver, the coordinates and the scene.
namespace physim {

// The scenes and methods with which this integrator is symplectic, if there are any.
std::optional<std::string_view> symplectic_scope(IntegratorType integrator);

// Every such integrator, with where it is symplectic and where it is not.
Table symplectic_table();

}  // namespace physim
