\name{plot.hopfit}
\alias{plot.hopfit}
\alias{as.matrix.hopfit}
\title{A Model's Network}
\description{Draws the graph of a model, or gives the matrix of its edges' weights, as \pkg{qgraph} takes it.}
\usage{
\method{plot}{hopfit}(x, layout = NULL, labels = NULL, cex = 1, groups = NULL, ...)
\method{as.matrix}{hopfit}(x, ...)
}
\arguments{
\item{x}{a model.}
\item{layout}{a matrix with each variable's coordinates. The default is the layout of \code{\link{report}}, which
  shows only part of a very large graph.}
\item{labels}{the variables' labels. By default their names.}
\item{cex}{the size of the vertices and labels. At 1, no default label covers another.}
\item{groups}{the variables' groups, which colour them: a vector in their order, or named by them. By default they
  are coloured by their communities.}
\item{...}{passed to \code{\link{plot.default}}, such as \code{main}.}
}
\details{
Between binary or ordered variables an edge's weight is its linear trend; for two binary variables that is half the
log odds ratio. Any other edge has no sign, and is given at its strength, of which \code{as.matrix} warns.
Positive edges are blue, negative ones red, and those without a sign grey. As in the report, an edge is dotted if the
data do not determine its size, dashed if under half of the bootstrap's samples select it, and on a yellow band if
it differs between groups.
}
\value{\code{plot} gives the layout, invisibly. \code{as.matrix} gives a symmetric matrix.}
\examples{
m <- hopfit_learn(Titanic)
plot(m)
round(as.matrix(m), 2)
}
