# Timing for the R peers, on the clock that the harness names: the least of three runs.
timed <- function(work) {
  clock <- if (Sys.getenv("BENCH_CLOCK") == "cpu") c("user.self", "sys.self") else "elapsed"
  min(replicate(3, sum(system.time(work())[clock])))
}
