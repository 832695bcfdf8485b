library(testthat)
library(hopfit)

test_check("hopfit")
