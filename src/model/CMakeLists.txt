hopfit_module(model USES machine LIBRARIES Boost::headers)
