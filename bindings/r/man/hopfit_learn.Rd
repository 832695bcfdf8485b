\name{hopfit_learn}
\alias{hopfit_learn}
\title{Learn the Graph of a Markov Random Field}
\description{Chooses the edges from the data, and fits them as \code{\link{hopfit}} does.}
\usage{
hopfit_learn(data, ..., count = NULL, weights = NULL, subset = NULL,
             require = NULL, forbid = NULL, validation = NULL,
             structural_zeros = NULL)
}
\arguments{
\item{data, count, weights, subset}{as for \code{\link{hopfit}}. Every other column is a variable, unless the
  options \code{columns} or \code{drop} leave it out.}
\item{...}{\link[=hopfit_options]{options}, such as \code{lfdr = 0.05} or \code{bootstrap = 100}.}
\item{require, forbid}{edges that must, or must not, be in the model, in any form that \code{\link{hopfit}} takes
  as a \code{graph}.}
\item{validation}{held-out data, whose score then chooses the sparsity and the ridge.}
\item{structural_zeros}{as for \code{\link{hopfit}}. The fit is then exact.}
}
\details{
Standard errors after selection are optimistic, since they treat the graph as known. Use the option
\code{bootstrap}, or fit \code{formula(model)} to fresh data.
}
\value{
A model, as from \code{\link{hopfit}}. \code{\link{hopfit_table}} gives its \code{"evidence"}, and its
\code{"validation"}, \code{"bootstrap"} and \code{"stability"} if they were asked for.
}
\examples{
m <- hopfit_learn(UCBAdmissions, lfdr = 0.05)
formula(m)
hopfit_table(m, "evidence")
}
