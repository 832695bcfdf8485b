\name{query}
\alias{query}
\alias{print.hopfit_query}
\title{Probabilities Under a Model}
\description{Marginal and joint probabilities, and the most probable state, given some variables' levels.}
\usage{
query(model, given = NULL, joint = NULL, most_probable = FALSE, ...)
}
\arguments{
\item{model}{a model.}
\item{given}{a named list or vector of levels.}
\item{joint}{the variables whose joint distribution is wanted, as names or a formula.}
\item{most_probable}{whether to find the most probable state.}
\item{...}{the \link[=hopfit_options]{options} \code{memory} and \code{seed}.}
}
\value{
A list of
\item{marginals}{each variable's probabilities.}
\item{joint, most_probable}{a data frame, and a level for each variable, if they were asked for.}
\item{log_z}{the logarithm of the sum of the weights that agree with \code{given}.}
\item{exact, method}{whether the answer is exact, and how it was found.}
\item{std_error, reliable}{otherwise, a bound on a probability's standard error, and whether sampling passed its
  checks.}
}
\examples{
m <- hopfit(~ .^2, data = HairEyeColor)
query(m, given = list(Eye = "Blue"))$marginals$Hair
query(m, joint = ~ Eye + Sex, given = list(Hair = "Red"))
}
