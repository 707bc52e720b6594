"""The tracer under the limits that clusters set, and with more code than fits at first."""

import resource
import unittest

from running import BUILT, IS_X86, SANITIZERS, RunTest, main, needs_tracer, needs_x86

GROWING, IN_SPAN = (str(BUILT / name) for name in ("growing", "growing-in-span"))
MIB = 1 << 20
EARLY, LATE = 100, 1000

needs_plain_build = unittest.skipIf(SANITIZERS != "none", "sanitizers reserve address space")


def limited(**limits):
    def lower():
        for name, limit in limits.items():
            resource.setrlimit(getattr(resource, "RLIMIT_" + name), (limit, limit))

    return lower


def flop_of(threads, blocks):
    return threads * (EARLY + LATE) + blocks


@needs_tracer
class Limits(RunTest):
    def expect_total(self, flop):
        report = self.result()
        self.assertEqual((report["total"]["flop"], report["total"]["incomplete"]), (flop, []))
        return report

    def expect_modest(self, program, traced, each=MIB):
        """Traced returns the address space of so many threads."""
        extra = {}
        for count in (1, 65):
            native = self.run_program(program, "threads", str(count), "0").stdout
            extra[count] = traced(count) - int(native)
        self.assertLessEqual(extra[1], 64 * MIB)
        # On aarch64, each of a thread's arrays begins with four pages of 64 KiB.
        self.assertLessEqual(extra[65] - extra[1], 64 * each * (1 if IS_X86 else 2))

    def test_address_space_under_gflops_run(self):
        for options, each in (((), MIB), (("--call-paths",), 1.5 * MIB)):

            def traced(count, options=options):
                return int(self.launch(*options, GROWING, "threads", str(count), "0").stdout)

            with self.subTest(options):
                self.expect_modest(GROWING, traced, each)

    @needs_plain_build
    def test_address_space_in_a_span(self):
        def traced(count):
            size, *counted = self.run_program(IN_SPAN, "threads", str(count), "0").stdout.split()
            self.assertEqual(counted, [str(flop_of(count, 0)), "0"])
            return int(size)

        self.expect_modest(GROWING, traced)

    @needs_plain_build
    def test_the_command_itself_is_under_both_limits(self):
        both = limited(AS=192 * MIB, FSIZE=MIB)
        self.launch("sh", "-c", '"$0" threads 100 0', GROWING, preexec_fn=both)
        self.expect_total(flop_of(100, 0))

    def test_any_file_size_that_the_profile_fits_in(self):
        for size in (10**9, 100_000):
            with self.subTest(size):
                self.launch(GROWING, "forking", "3000", preexec_fn=limited(FSIZE=size))
                self.expect_total(5 * 3000 + 2 * LATE)

    def test_a_file_size_limit_beside_a_low_soft_limit_of_descriptors(self):
        def lower():
            limited(FSIZE=10**9)()
            hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard))

        self.launch(GROWING, "forking", "3000", preexec_fn=lower)
        self.expect_total(5 * 3000 + 2 * LATE)

    def test_a_profile_that_does_not_fit_leaves_the_program_alone(self):
        tiny = limited(FSIZE=512)
        done = self.launch(GROWING, "threads", "1", "0", preexec_fn=tiny, status=2)
        self.assertRegex(done.stdout, r"^\d+\n$")
        self.assertIn("File too large", done.stderr)
        self.assertIn("1,100", done.stderr)

    def test_limits_that_the_program_lowers_hold_for_its_children_too(self):
        self.launch(GROWING, "confined", GROWING, "forking", "3000")
        self.expect_total(flop_of(8, 5000) + 5 * 3000 + 2 * LATE)

    @needs_plain_build
    def test_a_span_in_a_program_that_may_write_no_file(self):
        done = self.run_program(IN_SPAN, "confined", env={"GFLOPS_OUT": "profile.json"})
        self.assertEqual(done.stdout.split()[1:], [str(flop_of(8, 5000)), "0"])
        self.assertIn("File too large", done.stderr)

    def test_functions_keep_their_flop_after_many_blocks(self):
        self.launch(GROWING, "threads", "3", "270000")
        report = self.expect_total(flop_of(3, 270000))
        late = self.function(report, "late")
        self.assertEqual((late["flop"], late["incomplete"]), (3 * LATE, []))

    @needs_x86("a program finds its task only there, by gs")
    def test_counters_that_cannot_grow_mark_the_functions_but_not_the_total(self):
        self.launch(GROWING, "in-the-way", "10000")
        report = self.expect_total(flop_of(1, 10000))
        self.assertEqual(self.function(report, "early")["incomplete"], ["limit"])
        self.assertGreater(self.function(report, "[other]")["flop"], LATE)


if __name__ == "__main__":
    main()
