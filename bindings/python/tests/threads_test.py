"""Interrupts, threads and forks."""

import concurrent.futures

import hopfit
from common import Case, chain

# Minutes of work, unless it is stopped.
LONG_CALL = """
            import os, signal, threading, time, numpy, hopfit
            data = numpy.random.default_rng(1).integers(0, 2, (2000, 100))
            def long_call(**options):
                hopfit.learn(data, bootstrap=100_000, threads=1, **options)
            """


class Threads(Case):
    def test_ctrl_c_stops_a_call_and_the_session_lives_on(self):
        # The signal comes from another thread, which can run only if the GIL is free.
        self.assert_prints(LONG_CALL + """
            signal.signal(signal.SIGINT, signal.default_int_handler)
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                long_call()
            except KeyboardInterrupt:
                print(len(hopfit.learn(data).variables))
            """, "100")

    def test_progress_is_reported_and_may_raise(self):
        self.assert_prints(LONG_CALL + """
            def progress(stage, done, total):
                if stage and 0 < done <= total:
                    raise LookupError("enough")
            try:
                long_call(progress=progress)
            except LookupError as error:
                print(error)
            """, "enough")

    def test_python_exits_cleanly_beside_a_call_in_a_daemon_thread(self):
        self.assert_prints(LONG_CALL + """
            threading.Thread(target=long_call, daemon=True).start()
            time.sleep(0.2)
            print("done")
            """, "done")

    def test_a_forked_child_can_fit(self):
        self.assert_prints(LONG_CALL + """
            def work():
                model = hopfit.fit(data, lattice=(10, 10), threads=2)
                return model.score(model.sample(500, threads=2), threads=2).mean_log_likelihood, model.to_svg()
            expected = work()
            if os.fork() == 0:
                signal.alarm(50)
                os._exit(work() != expected)
            print(os.wait()[1])
            """, "0")

    def test_threads_share_data_and_models(self):
        frame = chain(2000, "abcdefgh")
        shared = hopfit.learn(frame)

        def work(seed):
            return hopfit.learn(shared.sample(1000, seed=seed)).score(frame).mean_log_likelihood

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(12))), [work(seed) for seed in range(12)])
