#pragma once

#include <filesystem>

#include "model/distribution.hpp"

// A model in the forms that other programs read. An edge's weight is its signed trend, or else its
// strength. These throw RunError, or InputError for a model that the form cannot hold.
namespace hopfit {

void write_graphml(const Distribution& model, const std::filesystem::path& path);
void write_dot(const Distribution& model, const std::filesystem::path& path);
/// Adds a warning, for the forms that have weights, if some edge has no sign.
void note_unsigned_edges(const Distribution& model, std::vector<std::string>& notes);
/// A symmetric CSV matrix of weights, with names on both sides.
void write_weight_matrix(const Distribution& model, const std::filesystem::path& path);

/// Every cell of every term's table, where each table sums to zero along each variable.
void write_sum_to_zero(const Distribution& model, const std::filesystem::path& path);
/// For binary variables: the coefficients of products of spins, where the baseline is -1 and the other +1.
void write_spin_coding(const Distribution& model, const std::filesystem::path& path);

/// The generators, one a line, as `fit --model` reads them.
void write_generators(const Distribution& model, const std::filesystem::path& path);

}  // namespace hopfit
