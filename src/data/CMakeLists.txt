hopfit_module(data USES model LIBRARIES hwy::hwy)
