#include "dense/tile_pass.hpp"

#include <algorithm>

#include "dense/prefetch.hpp"
#include "dense/table_penalty.hpp"
#include "machine/control.hpp"

namespace hopfit {
namespace {

template <class Real>
std::size_t padded_columns(const SiteTile& tile) {
  return round_up(tile.columns(), kVectorBytes / sizeof(Real));
}

template <class Real>
typename TileBases<Real>::Response response_of(const SiteTile& tile, std::span<const SiteBasis> sites) {
  const std::size_t columns = padded_columns<Real>(tile);
  typename TileBases<Real>::Response response{
      std::vector<Real>(tile.components * tile.width), std::vector<Real>(tile.responses * columns),
      std::vector<Real>(tile.width, -1), std::vector<Real>(tile.columns())};
  for (std::size_t lane = 0; lane < sites.size(); ++lane) {
    const SiteBasis& site = sites[lane];
    for (std::size_t k = 0; k < site.components; ++k)
      response.centrings[k * tile.lanes + lane] = static_cast<Real>(site.centrings[k]);
    for (std::size_t a = 0; a + 1 < site.levels; ++a) {
      response.symbols[a * tile.lanes + lane] = static_cast<Real>(a + 1);
      for (std::size_t k = 0; k < site.components; ++k) {
        response.to_logits[k * tile.width + a * tile.lanes + lane] =
            response.from_logits[a * columns + k * tile.lanes + lane] =
                static_cast<Real>(site.loading(site.level_of(a + 1), k) - site.loading(site.commonest, k));
      }
    }
  }
  return response;
}

double digit_loading(const SiteBasis& site, std::size_t digit, std::size_t component) {
  const bool trades_places = site.is_mostly_missing && digit % site.levels == 0;
  const std::size_t symbol = trades_places ? site.levels - digit : digit;
  return symbol == site.levels ? 0 : site.loading(site.level_of(symbol), component);
}

template <class Real>
void describe_predictor(const SiteBasis& site, std::size_t digits,
                        typename TileBases<Real>::Predictor& predictor) {
  predictor.to_digits.resize((digits - 1) * site.components);
  predictor.from_digits.resize(predictor.to_digits.size());
  predictor.means.assign(site.means.begin(), site.means.end());
  for (std::size_t k = 0; k < site.components; ++k) {
    predictor.skipped.push_back(static_cast<Real>(digit_loading(site, 0, k)));
    for (std::size_t d = 0; d + 1 < digits; ++d) {
      predictor.to_digits[d * site.components + k] = predictor.from_digits[k * (digits - 1) + d] =
          static_cast<Real>(digit_loading(site, d + 1, k) - digit_loading(site, 0, k));
    }
  }
}

template <class Real>
StridedRows<const Real> reading(StridedRows<Real> rows) {
  return {rows.data, rows.stride};
}

template <class Real>
void add_multiple(Real factor, const Real* __restrict from, std::size_t size, Real* __restrict to) {
  for (std::size_t i = 0; i < size; ++i) to[i] += factor * from[i];
}

}  // namespace

template <class Real>
TileBases<Real>::TileBases(const DenseTiling& tiling) : predictors(tiling.sites.size()) {
  for (const SiteTile& tile : tiling.tiles) {
    for (std::size_t lane = 0; lane < tile.sites; ++lane) {
      predictors[tile.first + lane].tile = responses.size();
      predictors[tile.first + lane].lane = lane;
    }
    responses.push_back(response_of<Real>(tile, tiling.sites_of(tile)));
  }
  for (const SiteGroup& group : tiling.groups) {
    for (std::size_t site = group.first, place = 1; site < group.first + group.sites;
         place *= tiling.digits(site++)) {
      predictors[site].code_before = group.code_before;
      predictors[site].place = place;
      describe_predictor<Real>(tiling.sites[site], tiling.digits(site), predictors[site]);
    }
  }
}

template <class Real>
double TilePass<Real>::run(std::size_t tile, std::span<const DenseBlock> blocks,
                           std::span<Real* const> pieces, bool penalises) {
  tile_ = &tiling_.tiles[tile];
  response_ = &bases_.responses[tile];
  pieces_ = pieces;
  centred_fields_ = pieces[tile] + tile_->columns() * tile_->columns();
  make_room();
  build_table();
  double loss = 0;
  for (const DenseBlock& block : blocks) loss += add_block(block);
  if (penalises) {
    loss += penalise_fields();
  } else {
    std::ranges::fill(fields_, 0);
  }
  write_gradient();
  return loss;
}

template <class Real>
void TilePass<Real>::make_room() {
  const std::size_t most_components = tiling_.tiles.front().components;
  padded_columns_ = padded_columns<Real>(*tile_);
  table_.reserve(tiling_.codes * tile_->width);
  gradient_.filled(tiling_.codes * tile_->width, 0);
  logits_.reserve(kDenseRows * tile_->width);
  middle_.reserve(most_components * tile_->width);
  wide_.reserve(most_components * padded_columns_);
}

template <class Real>
StridedRows<Real> TilePass<Real>::rows_of(std::size_t site) const {
  const auto& predictor = bases_.predictors[site];
  return {pieces_[predictor.tile] + predictor.lane * tile_->columns(),
          tiling_.tiles[predictor.tile].lanes * tile_->columns()};
}

// Each site of a tile asks for its share of the next tile's piece.
template <class Real>
void TilePass<Real>::prefetch_after(std::size_t site) const {
  const auto& predictor = bases_.predictors[site];
  if (predictor.tile + 1 == pieces_.size()) return;
  const std::size_t share =
      tiling_.tiles[predictor.tile + 1].columns() * tile_->columns() / tiling_.tiles[predictor.tile].lanes;
  prefetch(pieces_[predictor.tile + 1] + predictor.lane * share, share);
}

// The rows for a site's digits from 1 on, with the rest of its group at 0.
template <class Real>
StridedRows<Real> TilePass<Real>::codes_of(std::size_t site, Real* table) const {
  const auto& predictor = bases_.predictors[site];
  return {table + (predictor.code_before + predictor.place) * tile_->width, predictor.place * tile_->width};
}

// Calls visit(combination, its last digit alone, the rest) with their rows' offsets, for one site's place in
// its group after another.
template <class Real>
template <class Visit>
void TilePass<Real>::for_each_combination(bool ascending, const Visit& visit) const {
  const std::size_t sites = tiling_.sites.size();
  for (std::size_t i = 0; i < sites; ++i) {
    const std::size_t site = ascending ? i : sites - 1 - i;
    const std::size_t place = bases_.predictors[site].place;
    const auto offset = [&](std::size_t code) {
      return (bases_.predictors[site].code_before + code) * tile_->width;
    };
    for (std::size_t rest = 1; rest < place; ++rest) {
      for (std::size_t alone = place; alone < place * tiling_.digits(site); alone += place)
        visit(offset(alone + rest), offset(alone), offset(rest));
    }
  }
}

template <class Real>
void TilePass<Real>::build_table() {
  constexpr auto kImpossible = static_cast<Real>(-1e30);
  const std::size_t width = tile_->width;
  const std::size_t columns = tile_->columns();
  const StridedRows<const Real> to_logits{response_->to_logits.data(), width};
  const StridedRows<Real> middle{middle_.data(), width};
  Real* const table = table_.data();
  fields_.assign(columns, 0);
  constant_.assign(columns, 0);
  for (std::size_t site = 0; site < tiling_.sites.size(); ++site) {
    const auto& predictor = bases_.predictors[site];
    const std::size_t components = predictor.means.size();
    const StridedRows<Real> rows = rows_of(site);
    prefetch_after(site);
    Kernels::multiply_by_lane(reading(rows), to_logits, {components, tile_->components, width}, tile_->lanes,
                              middle);
    Kernels::multiply({predictor.to_digits.data(), components}, reading(middle),
                      {tiling_.digits(site) - 1, components, width}, codes_of(site, table));
    for (std::size_t k = 0; k < components; ++k) {
      add_multiple(-predictor.means[k], rows[k], columns, fields_.data());
      add_multiple(predictor.skipped[k], rows[k], columns, constant_.data());
    }
  }
  for_each_combination(true, [&](std::size_t both, std::size_t alone, std::size_t rest) {
    std::transform(table + alone, table + alone + width, table + rest, table + both, std::plus());
  });
  for (std::size_t c = 0; c < columns; ++c)
    fields_[c] = centred_fields_[c] + response_->centrings[c] * fields_[c];
  add_multiple(Real{1}, fields_.data(), columns, constant_.data());
  Kernels::multiply_by_lane({constant_.data(), 0}, to_logits, {1, tile_->components, width}, tile_->lanes,
                            {table, 0});
  for (std::size_t column = 0; column < width; ++column) {
    if (response_->symbols[column] < 0) table[column] = kImpossible;
  }
}

template <class Real>
double TilePass<Real>::add_block(const DenseBlock& block) {
  check_cancelled();
  const std::size_t width = tile_->width;
  Real* const logits = logits_.filled(block.rows * width, 0);
  for (std::size_t part = 0; part < block.codes_of_row.size(); ++part)
    Kernels::add_listed_rows(block.codes_of_row[part], table_.data() + part * kBlockCodes * width, width,
                             logits);
  const double loss = Kernels::to_residuals({*tile_, block, response_->symbols.data(), logits});
  Kernels::add_listed_rows(block.rows_with_code, logits, width, gradient_.data());
  return loss;
}

// Replaces the fields by the penalty's gradient.
template <class Real>
double TilePass<Real>::penalise_fields() {
  double total = 0;
  for (std::size_t lane = 0; lane < tile_->sites; ++lane) {
    double squares = 0;
    for (std::size_t c = lane; c < fields_.size(); c += tile_->lanes) squares += fields_[c] * fields_[c];
    const TablePenalty penalty(design_.penalty.field_strength, squares, design_.penalty.has_heavy_tails,
                               tiling_.sites[tile_->first + lane].components);
    for (std::size_t c = lane; c < fields_.size(); c += tile_->lanes)
      fields_[c] *= static_cast<Real>(penalty.pull);
    total += penalty.value;
  }
  return total;
}

template <class Real>
void TilePass<Real>::write_gradient() {
  const std::size_t width = tile_->width;
  const std::size_t columns = tile_->columns();
  const StridedRows<const Real> from_logits{response_->from_logits.data(), padded_columns_};
  const StridedRows<Real> middle{middle_.data(), width};
  const StridedRows<Real> wide{wide_.data(), padded_columns_};
  Real* const gradient = gradient_.data();
  for_each_combination(false, [&](std::size_t both, std::size_t alone, std::size_t rest) {
    add_multiple(Real{1}, gradient + both, width, gradient + alone);
    add_multiple(Real{1}, gradient + both, width, gradient + rest);
  });
  Kernels::multiply_by_lane({gradient, 0}, from_logits, {1, tile_->responses, padded_columns_}, tile_->lanes,
                            wide);
  constant_.assign(wide[0], wide[0] + columns);
  add_multiple(Real{1}, constant_.data(), columns, fields_.data());
  std::ranges::copy(fields_, centred_fields_);
  std::ranges::transform(fields_, response_->centrings, fields_.begin(), std::multiplies());
  for (std::size_t site = 0; site < tiling_.sites.size(); ++site) {
    const auto& predictor = bases_.predictors[site];
    const std::size_t components = predictor.means.size();
    const std::size_t codes = tiling_.digits(site) - 1;
    prefetch_after(site);
    Kernels::multiply({predictor.from_digits.data(), codes}, reading(codes_of(site, gradient)),
                      {components, codes, width}, middle);
    Kernels::multiply_by_lane(reading(middle), from_logits, {components, tile_->responses, padded_columns_},
                              tile_->lanes, wide);
    for (std::size_t k = 0; k < components; ++k) {
      Real* const out = rows_of(site)[k];
      const Real skipped = predictor.skipped[k];
      const Real mean = predictor.means[k];
      for (std::size_t c = 0; c < columns; ++c)
        out[c] = wide[k][c] + skipped * constant_[c] - mean * fields_[c];
    }
  }
}

template struct TileBases<float>;
template struct TileBases<double>;
template class TilePass<float>;
template class TilePass<double>;

}  // namespace hopfit
