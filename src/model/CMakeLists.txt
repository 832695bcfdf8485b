hopfit_module(model LIBRARIES Boost::headers)
