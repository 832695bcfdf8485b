hopfit_module(fit USES structure parallel io api)
