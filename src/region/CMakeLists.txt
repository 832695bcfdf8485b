hopfit_module(region USES inference)
