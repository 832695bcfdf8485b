hopfit_module(input USES text)
