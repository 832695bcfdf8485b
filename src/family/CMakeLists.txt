hopfit_module(family USES dense fit)
