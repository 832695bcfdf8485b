#pragma once

#include <map>
#include <string>
#include <vector>

#include "fit/fitted_model.hpp"
#include "hopfit/model.hpp"

namespace hopfit {

inline constexpr std::string_view kFailedFit =
    "the model's fit failed: its margins are far from those of its data. The notes in run.json say what to "
    "try.";

/// What a Model holds.
struct ModelContent : FittedModel {
  static const ModelContent& of(const Model& model) { return model.content_->in_full(); }
  /// The same, but a family may lack its terms and parameters.
  static const ModelContent& stored(const Model& model) { return *model.content_; }
  const ModelContent& in_full() const { return expanded ? expanded(*this) : *this; }
  Model into_value() && { return Model(std::make_shared<const ModelContent>(std::move(*this))); }

  /// What run.json holds, or would.
  Json run_json() const;
  Json run_json(const Json& settings) const;

  /// Such as those of learn. Their text is escaped as in the folder's files, so that a term's names
  /// can be told apart.
  std::map<std::string, Frame, std::less<>> tables{};
  bool lists_generators = false;        ///< its folder has model.txt
  Json stored_run{};                    ///< of a model that was loaded
  std::vector<std::string> cautions{};  ///< for whoever computes with it
  std::function<Json()> options{};      ///< of a call on values; worked out only when they are saved or shown
  std::function<Frame(const Distribution&)> nodes{};  ///< the table, likewise; empty if there is none
  std::shared_ptr<const struct Family> family{};      ///< of a model of an alignment
  /// Set while `model` lacks a family's pairs and parameters, which are large and so made on first use.
  std::function<const ModelContent&(const ModelContent&)> expanded{};
};

/// With the cautions that its record calls for.
ModelContent content_of(FittedModel fitted);

}  // namespace hopfit
