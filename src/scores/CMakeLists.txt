hopfit_module(scores USES structure LIBRARIES Eigen3::Eigen hwy::hwy)
