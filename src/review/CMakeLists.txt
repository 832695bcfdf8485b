hopfit_module(review USES use)
