hopfit_module(api USES groups io learn options review)
