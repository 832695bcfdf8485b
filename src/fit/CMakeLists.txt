hopfit_module(fit USES estimate parallel api)
