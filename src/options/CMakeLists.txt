hopfit_module(options USES text)
