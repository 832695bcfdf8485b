\name{hopfit_options}
\alias{hopfit_options}
\title{Options}
\description{
The functions of \pkg{hopfit} take the options of the program \command{hopfit} as further arguments, with
\code{_} in place of \code{-}. Each default is given first.
}
\section{Fitting}{
\describe{
\item{\code{method}}{\code{"auto"}; \code{"exact"} for the full likelihood; the local fits \code{"two-hop"},
  \code{"one-hop"} and \code{"pseudo"}; \code{"joint-pseudo"}; \code{"bp"}.}
\item{\code{hops}}{the radius of the local fits' regions.}
\item{\code{ridge}, \code{main_ridge}}{0, or the strength of a Gaussian prior on all terms, and on the main effects.}
\item{\code{missing}}{\code{"auto"}, \code{"available"} or \code{"em"}.}
\item{\code{merge}}{\code{"weighted"}, \code{"mean"}, \code{"best"} or \code{"owner"}: how regions' estimates combine.}
\item{\code{solver}}{\code{"auto"} or \code{"ipf"}.}
\item{\code{tolerance}, \code{max_iterations}}{the solver stops when a step changes no parameter by more than
  the first, 1e-7, and gives up after the second.}
\item{\code{budget}}{1, or a multiple of the cost allowed for one region.}
\item{\code{refine}}{\code{TRUE} climbs the full likelihood after any local method.}
\item{\code{seed}}{1. A fit does not use R's random numbers.}
}
}
\section{Dependent rows}{
\describe{
\item{\code{cluster}, \code{strata}}{the name of a column, as a string. Rows of one cluster may depend on each other,
  and clusters are nested in strata. The standard errors allow for both.}
\item{\code{dependence}}{\code{"auto"}, \code{"none"} or \code{"serial"}: whether neighbouring rows depend on each
  other, as in a time series. By default that is measured.}
}
}
\section{Learning}{
\describe{
\item{\code{lfdr}}{0.4: about the chance that the weakest edge kept is false.}
\item{\code{combine}}{\code{"mean"}, \code{"and"} or \code{"or"}: how the evidence at an edge's two ends combines.}
\item{\code{max_degree}}{the most neighbours of a variable.}
\item{\code{three_way}}{\code{TRUE} looks for three-way terms too.}
\item{\code{bootstrap}}{0, or a number of half-samples to learn from again.}
}
}
\section{Reading data}{
\describe{
\item{\code{columns}, \code{drop}}{the columns to keep or to leave out: names, positions, or patterns such as
  \code{"item_*"} and \code{"A1:A5"}.}
\item{\code{baseline}}{such as \code{c(smoke = "no")}.}
\item{\code{levels}}{such as \code{list("q*" = c("never", "sometimes", "often"))}.}
\item{\code{ordinal}, \code{numeric}}{columns, as for \code{columns}, whose edges are products of their ranks, or linear
  in their values. \code{hopfit_learn} takes ordered factors as ordinal. \code{hopfit_table(m, "coefficients")} has
  the estimates.}
\item{\code{trend}}{\code{"quadratic"} or \code{"linear"}: the products in an edge between ordinal variables.}
\item{\code{na}}{the values that mean missing, such as \code{c(-9, "refused")}.}
\item{\code{empty}}{the level of an empty string, which is otherwise missing.}
\item{\code{case}}{\code{"auto"}, \code{"fold"} or \code{"keep"}: what to do with text that differs only in case.}
}
}
\section{Computing with a model}{
\describe{
\item{\code{memory}}{4: the gigabytes for exact answers. Beyond that they are approximate or absent.}
\item{\code{sweeps}}{the length of each Gibbs chain, where draws are not exact.}
}
}
\section{Threads and progress}{
\code{threads}, or else \code{options(hopfit.threads = )}, sets the number of threads. The default, 0, uses every
core, and results never depend on it. Under \code{\link[parallel]{mclapply}} use 1.

\code{options(hopfit.progress = )} says whether long calls show their progress, as they do in an interactive
session. Any call can be interrupted.
}
\examples{
hopfit(~ .^2, data = HairEyeColor, ridge = 1, baseline = c(Eye = "Blue"))
}
