\name{hopfit}
\alias{hopfit}
\title{Fit a Log-Linear Model or a Markov Random Field}
\description{
Fits a hierarchical log-linear model to categorical variables. The fit is by maximum likelihood where that is
cheap, as it is for most tables. A larger model is fitted on small regions of its graph, and the result is tested
against the likelihood equations and mended if it fails.
}
\usage{
hopfit(formula = NULL, data = list(), ..., count = NULL, weights = NULL,
       subset = NULL, graph = NULL, lattice = NULL, periodic = FALSE,
       order = 2, structural_zeros = NULL)
}
\arguments{
\item{formula}{the terms, written with \code{+}, \code{*}, \code{:}, \code{^}, \code{-} and \code{.}. Every
  subset of a term is a term, so \code{a:b} means \code{a * b}. A left side gives the counts. With
  \code{graph} or \code{lattice}, the data may come first instead.}
\item{data}{a data frame, a matrix of observations, or a table. See \sQuote{Data}.}
\item{...}{\link[=hopfit_options]{options}, such as \code{method = "exact"}.}
\item{count}{each row's whole-number frequency: a column or a vector. A column named \code{count},
  \code{Freq} or \code{frequency} that the model does not use is taken without asking.}
\item{weights}{survey weights: a column or a vector. Their scale changes nothing, and the standard errors are
  the sandwich estimate. For frequencies use \code{count}.}
\item{subset}{the rows to use. Levels that are left without rows are dropped.}
\item{graph}{in place of a formula: an adjacency matrix, a matrix or data frame of edges, an \pkg{igraph}
  graph, or a list of terms as for \code{\link{loglin}}. Vertices are names, or positions among the variables.
  An edge of weight zero is no edge.}
\item{lattice}{in place of a formula: the sides of a lattice over the variables in their order, the last index
  fastest.}
\item{periodic}{whether the lattice's opposite sides are joined.}
\item{order}{the largest clique of the graph that is a term, or \code{"cliques"} for all of them.}
\item{structural_zeros}{a data frame of the cells that cannot occur, in which \code{NA} stands for every level.
  It needs \code{method = "exact"}.}
}
\section{Data}{
Every variable is categorical, and its first level is the baseline.
\describe{
\item{factors}{keep their levels and order. A level without rows is kept, so that new data may have it;
  \code{\link{droplevels}} removes it. A level that is blank is a missing value.}
\item{numbers, logicals}{have a level for each value, in increasing order.}
\item{text}{has its levels in byte order in every locale, or in numeric order if all are numbers. The labels
  \code{""}, \code{"NA"}, \code{"N/A"} and \code{"?"} are missing values, unless the option \code{na} says otherwise.}
\item{labelled columns}{from \pkg{haven} have their labels as levels, in the order of their values. User-defined
  and tagged missing values are missing.}
}
No row is dropped for a missing value. Columns that the model does not name are ignored, so a table is summed over
them, where \code{\link{glm}} would take their levels to be equally likely.
}
\value{
An object of class \code{"hopfit"}. It has methods for its \link[=coef.hopfit]{coefficients},
\link[=anova.hopfit]{likelihood}, \link[=fitted.hopfit]{fitted counts}, \link[=predict.hopfit]{predictions} and
\link[=plot.hopfit]{network}, and can be stored with \code{\link{saveRDS}} or \code{\link{write_hopfit}}.
}
\section{Conditions}{
Errors have the class \code{"hopfit_error"}, and either \code{"hopfit_input_error"} or \code{"hopfit_run_error"}.
A result that should not be used as it is gives a warning of class \code{"hopfit_warning"}. Remarks are messages
of class \code{"hopfit_note"}; those on a fit are in its summary.
}
\seealso{\code{\link{hopfit_learn}} chooses the terms.}
\examples{
m <- hopfit(~ Hair * Eye + Hair * Sex, data = HairEyeColor)
summary(m)

# Counts in a data frame, with cells that cannot occur
hopfit(Freq ~ .^2, data = as.data.frame(Titanic), method = "exact",
       structural_zeros = data.frame(Class = "Crew", Age = "Child"))

# One row an observation, and a graph
hopfit(mtcars, graph = rbind(c("vs", "am"), c("vs", "carb")))
}
