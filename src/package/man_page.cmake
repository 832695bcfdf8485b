# Writes the man page `page` from what `program` says in --help, so that the two cannot disagree.

function(help_as_roff result)
  execute_process(COMMAND ${program} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REPLACE "\n." "\n\\&." text "${text}")
  # An option and its description become a tagged paragraph, which man can fold.
  string(REGEX REPLACE "\n +(\\\\-[^ \n]*( [^ \n]+)?|[A-Z.]+)  +" "\n.TP\n.B \\1\n" text "${text}")
  string(REGEX REPLACE "\n  +" "\n.br\n" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n.PP\n" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${program} --help OUTPUT_VARIABLE overview)
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview}")

set(roff ".TH HOPFIT 1 \"\" \"${version}\"
.SH NAME
hopfit \\- fit discrete Markov random fields and log-linear models
.SH SYNOPSIS
.B hopfit
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
hopfit fits hierarchical models to categorical data, and uses them.
The same command runs alone, under mpirun and under srun.
.SH COMMANDS
")
foreach(command ${commands})
  string(STRIP "${command}" command)
  help_as_roff(text ${command})
  string(APPEND roff ".SS hopfit ${command}\n${text}")
endforeach()
string(APPEND roff ".SH EXIT STATUS
0 done; 1 a failure while running, or a fit that did not converge; 2 bad usage or input;
75 stopped early with a checkpoint.
.SH SEE ALSO
The manual and examples in share/doc/hopfit;
.BR mpirun (1).
")
file(WRITE ${page} "${roff}")
