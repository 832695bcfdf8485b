hopfit_module(use USES fit)
