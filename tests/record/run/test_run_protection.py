"""Hot code in writable memory is write-protected, and the program notices nothing."""

import signal

from running import BUILT, IS_X86, RunTest, main, needs_tracer

SCENES = "stores system-calls remapping own-faults blocked sleeper siblings stack"
# Its code is also a pollfd, as only x86's can be.
SCENES += " long-array" if IS_X86 else ""


@needs_tracer
class Protection(RunTest):
    def setUp(self):
        super().setUp()
        if "unsupported" in self.run_program(BUILT / "generating", "supported").stdout:
            self.skipTest("pages are protected only where the kernel offers membarrier")

    def test_the_program_runs_and_counts_as_if_nothing_were_protected(self):
        for scene in SCENES.split():
            with self.subTest(scene):
                made = self.launch(BUILT / "generating", scene).stdout.split()
                total = self.result()["total"]
                self.assertEqual(total["incomplete"], [])
                self.assertEqual(total["flop"], sum(map(int, made)))
                self.assertEqual(total["ops"].get("div64", 0), int(made[1]))

    def test_its_own_crash_is_still_one(self):
        for blocks in "01":
            with self.subTest(blocks):
                self.launch(BUILT / "generating", "crash", blocks, status=-signal.SIGSEGV)


if __name__ == "__main__":
    main()
