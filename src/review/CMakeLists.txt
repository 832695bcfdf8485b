hopfit_module(review USES use LIBRARIES Eigen3::Eigen hwy::hwy)
