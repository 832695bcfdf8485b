hopfit_module(groups USES learn)
