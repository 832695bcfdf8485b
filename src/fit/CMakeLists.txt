hopfit_module(fit USES scores input options parallel LIBRARIES Boost::headers)
