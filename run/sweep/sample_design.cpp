#include "run/sweep/sample_design.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/random/sobol.hpp>

#include "core/expressions/functions.h"
#include "core/math/elementary.h"
#include "core/math/random_bits.h"
#include "io/scenario/fingerprint.h"
#include "io/scenario/input_error.h"
#include "io/text/number.h"

namespace physim {
namespace {

constexpr std::array<std::string_view, 3> design_names{"sobol", "lhs", "random"};
constexpr int share_bits = 32;

using Shares = std::vector<double>;  // of one path's distribution, for each case: strictly between 0 and 1

double share_of(std::uint32_t bits) { return (bits + 0.5) * 0x1p-32; }

Shares random_shares(std::size_t count, std::uint64_t stream) {
  Shares shares(count);
  for (std::size_t i = 0; i < count; ++i) shares[i] = share_of(mixed(stream, i) >> share_bits);
  return shares;
}

// One random point in each of `count` equal slices, shuffled (McKay, Beckman and Conover, 1979). std::shuffle would
// differ between standard libraries.
Shares latin_shares(std::size_t count, std::uint64_t stream) {
  Shares shares = random_shares(count, mixed(stream, 0));
  for (std::size_t i = 0; i < count; ++i) {
    shares[i] = (static_cast<double>(i) + shares[i]) / static_cast<double>(count);
    std::swap(shares[i], shares[mixed(mixed(stream, 1), i) % (i + 1)]);
  }
  return shares;
}

// Owen's nested scrambling (1995): a coin for each run of leading bits says whether the next bit is flipped. Each point
// becomes uniform, and the points stay as evenly spread as they were.
std::uint32_t scrambled(std::uint32_t point, std::uint64_t stream) {
  const std::uint64_t marked = std::uint64_t{1} << share_bits | point;  // the mark tells runs of two lengths apart
  for (int bit = 0; bit < share_bits; ++bit) point ^= (mixed(stream, marked >> (bit + 1)) & 1) << bit;
  return point;
}

std::vector<Shares> sobol_shares(std::size_t count, std::span<const std::uint64_t> streams) {
  boost::random::sobol_engine<std::uint32_t, share_bits> sequence(streams.size());
  std::vector<Shares> shares(streams.size());
  for (std::size_t i = 0; i < count; ++i) {
    // The library leaves out the first point, the origin, without which one slice would stay empty.
    for (std::size_t path = 0; path < streams.size(); ++path)
      shares[path].push_back(share_of(scrambled(i == 0 ? 0 : sequence(), streams[path])));
  }
  return shares;
}

double value_at(const Distribution& distribution, double share) {
  const auto& [kind, first, second] = distribution;
  if (kind == Distribution::Kind::normal)
    return expressions::find_function("normal_quantile")->value(std::array{first, second, share}.data());
  if (kind == Distribution::Kind::log_uniform) return first * math::pow(second / first, share);
  return first + (second - first) * share;
}

}  // namespace

SampleDesign SampleDesign::parse(const std::string& text, const std::string& seed) {
  const std::vector<std::string> parts = split_outside_brackets(text, ':');
  const auto* name = std::ranges::find(design_names, parts[0]);
  SampleDesign design{.kind = static_cast<Kind>(name - design_names.begin())};
  design.count = parts.size() == 2 ? number_from<decltype(count)>(parts[1]).value_or(0) : 0;
  if (name == design_names.end() || design.count == 0) {
    throw InputError(fmt::format("--sample {}: expected sobol:N, lhs:N or random:N, with N cases from 1", text));
  }
  if (design.count > max_sweep_cases) {
    throw InputError(fmt::format("--sample {}: a sweep may have at most {} cases", text, max_sweep_cases));
  }
  const auto number = number_from<decltype(design.seed)>(seed);
  if (!number) throw InputError("--seed " + seed + ": expected a whole number from 0");
  design.seed = *number;
  return design;
}

CaseTable draw_sample(const SampleDesign& design, std::span<const SampledPath> paths) {
  CaseTable table{.rows = std::vector<std::vector<std::string>>(design.count)};
  std::vector<std::uint64_t> streams;
  for (const SampledPath& sampled : paths) {
    table.paths.push_back(sampled.path);
    streams.push_back(mixed(mixed(0, design.seed), text_hash(sampled.path)));
  }
  std::vector<Shares> shares;
  if (design.kind == SampleDesign::Kind::sobol) {
    shares = sobol_shares(design.count, streams);
  } else {
    const auto draw = design.kind == SampleDesign::Kind::random ? random_shares : latin_shares;
    for (const std::uint64_t stream : streams) shares.push_back(draw(design.count, stream));
  }
  for (std::size_t path = 0; path < paths.size(); ++path) {
    for (std::size_t i = 0; i < design.count; ++i)
      table.rows[i].push_back(fmt::format("{}", value_at(paths[path].distribution, shares[path][i])));
  }
  return table;
}

}  // namespace physim
