hopfit_module(fit USES structure input parallel)
