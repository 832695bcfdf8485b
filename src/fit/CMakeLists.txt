hopfit_module(fit USES structure input options parallel)
