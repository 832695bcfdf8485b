# Timing for the R peers, on the clock that the harness names: the least of some runs.
timed <- function(work, runs = 3) {
  clock <- if (Sys.getenv("BENCH_CLOCK") == "cpu") c("user.self", "sys.self") else "elapsed"
  min(replicate(runs, sum(system.time(work())[clock])))
}
