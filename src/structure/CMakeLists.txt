hopfit_module(structure USES estimate LIBRARIES Boost::headers hwy::hwy)
