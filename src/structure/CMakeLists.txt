hopfit_module(structure USES estimate LIBRARIES hwy::hwy)
