#pragma once

#include "core/solvers/newton/newton.h"
#include "core/solvers/newton/row_accuracy.h"

namespace physim {

// An island of plain joints is a linear system, J M^-1 J^T impulse = -velocity, which one factorisation solves.
// Returns false, and changes nothing, if the island has anything one-sided or capped, if its matrix is too wide, or if
// its rows are too nearly redundant for the tolerance. Safe to call from many threads.
bool solve_linkage(const Islands& islands, const Island& island, const SolveProblem& problem,
                   const NewtonOptions& options, const RowAccuracy& accuracy);

}  // namespace physim
