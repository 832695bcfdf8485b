hopfit_module(input USES text LIBRARIES hwy::hwy)
