\name{hopfit_couplings}
\alias{hopfit_couplings}
\alias{mutants}
\alias{plot.hopfit_family}
\alias{print.hopfit_family}
\alias{summary.hopfit_family}
\alias{print.summary.hopfit_family}
\title{Contacts and Mutants from an Alignment}
\description{Fits a Potts model to a protein or RNA family by pseudo-likelihood, ranks the pairs of sites as contacts,
and predicts the effects of substitutions.}
\usage{
hopfit_couplings(alignment, ...)
mutants(model, mutants = NULL, sequence = NULL)
\method{plot}{hopfit_family}(x, pairs = NULL, ...)
}
\arguments{
\item{alignment}{the name of a FASTA, A2M, A3M or Stockholm file, or a character vector of aligned sequences, which
  may have names.}
\item{...}{for the fit: \code{focus}, \code{alphabet}, \code{gaps}, \code{identity}, \code{equal_weights},
  \code{coupling_ridge}, \code{field_ridge}, \code{tolerance}, \code{max_iterations}, \code{refine}, \code{seed} and
  \code{threads}, as for the program's \code{hopfit couplings}. For the plot: graphical parameters.}
\item{model, x}{a model of an alignment.}
\item{mutants}{such as \code{c("A23G", "A23G,L40F")}. By default, every single substitution.}
\item{sequence}{the aligned sequence to mutate, or its file. By default, the focus.}
\item{pairs}{how many of the best pairs to draw, among those six or more positions apart. By default, one for each
  site.}
}
\value{
\code{hopfit_couplings} gives a model, whose \code{\link{hopfit_table}} \code{"contacts"} ranks the pairs.
\code{\link{score}} takes sequences for it too, and gives each one's \code{log_weight}.

\code{mutants} gives a data frame of each \code{mutant} and its \code{effect}, the change in log-probability.
}
\examples{
pairs <- c(A = "U", C = "G", G = "C", U = "A")
hairpins <- replicate(200, {
  stem <- sample(names(pairs), 3, replace = TRUE)
  paste(c(stem, sample(names(pairs), 5, replace = TRUE), rev(pairs[stem])), collapse = "")
})
m <- hopfit_couplings(hairpins)
m
plot(m)
mutants(m, c("G1A", "G1A,C11U"), sequence = "GGCAAAAAGCC")
}
