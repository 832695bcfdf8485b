\name{predict.hopfit}
\alias{predict.hopfit}
\alias{score}
\alias{print.hopfit_score}
\title{Predict and Score Rows}
\description{
How probable some rows are under a model. Columns and levels are matched by name, and missing values are summed out.
}
\usage{
\method{predict}{hopfit}(object, newdata = NULL,
        type = c("link", "response", "probability", "class"),
        variables = NULL, ...)
score(model, data = NULL, ...)
}
\arguments{
\item{object, model}{a model.}
\item{newdata, data}{by default, those that the model was fitted to.}
\item{type}{\code{"response"} is the expected count of each row's cell among the model's observations, and
  \code{"link"} its logarithm, as from a Poisson \code{\link{glm}}. \code{"probability"} is the row's probability.
  These three need a model that is small enough for exact inference. \code{"class"} is each variable's most probable
  level given the row's other values.}
\item{variables}{for \code{type = "class"}, the variables to predict; by default all.}
\item{...}{\link[=hopfit_options]{options}, such as \code{memory}.}
}
\value{
\code{predict} gives a number for each row, or for \code{"class"} a data frame of factors.

\code{score} gives a list with each row's \code{log_likelihood} and \code{pseudo_log_likelihood}, and with
\code{mean_log_likelihood} and \code{mean_pseudo_log_likelihood} in nats per observation. The log-likelihood is
\code{NA} where the model is too large for it.
}
\examples{
m <- hopfit(~ .^2, data = HairEyeColor)
people <- data.frame(Hair = c("Blond", "Black"), Eye = c("Blue", NA), Sex = "Male")
predict(m, people, type = "probability")
predict(m, people, type = "class", variables = "Eye")
score(m)
}
