hopfit_module(learn USES fit)
