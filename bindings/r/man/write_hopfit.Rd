\name{write_hopfit}
\alias{write_hopfit}
\alias{read_hopfit}
\alias{export}
\alias{report}
\title{Save, Open and Share Models}
\description{
\code{write_hopfit} and \code{read_hopfit} use the model folders of the program \command{hopfit} and of its Python
package. \code{export} writes a model for other programs, and \code{report} writes a web page that checks it against
data.
}
\usage{
write_hopfit(model, folder, force = FALSE)
read_hopfit(folder)
export(model, file, format = NULL, force = FALSE)
report(model, file = tempfile(fileext = ".html"), data = NULL,
       title = deparse1(substitute(model)), force = FALSE, groups = NULL, ...)
}
\arguments{
\item{model}{a model.}
\item{folder}{a model folder. \code{read_hopfit} also opens a \file{.uai} file.}
\item{force}{whether to replace what is there.}
\item{file}{the file to write.}
\item{format}{\code{"uai"}, \code{"graphml"}, \code{"dot"}, \code{"svg"}, \code{"qgraph"},
  \code{"sum-to-zero"} or \code{"spin"}.
  By default it follows the file's ending.}
\item{data}{by default, those that the model was fitted to.}
\item{title}{the page's title.}
\item{groups}{the groups that colour the variables, as in \code{\link{plot.hopfit}}.}
\item{...}{\link[=hopfit_options]{options}.}
}
\details{A folder holds no data and no call. \code{\link{saveRDS}} keeps both.}
\value{\code{read_hopfit} gives a model. The others give their model or file, invisibly.}
\examples{
m <- hopfit(~ .^2, data = HairEyeColor)
folder <- tempfile()
write_hopfit(m, folder)
deviance(read_hopfit(folder))

export(m, tempfile(fileext = ".graphml"))
page <- report(m)
if (interactive()) browseURL(page)
}
