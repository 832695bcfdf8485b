hopfit_module(api USES io learn options review)
