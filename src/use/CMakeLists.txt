hopfit_module(use USES family)
