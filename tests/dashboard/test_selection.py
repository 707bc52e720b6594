"""The order of the page, and what it shows of the selected function."""

import re

import pages
from commands.explained import chained_dot, gauged_machine
from commands.runs import fma, function, line, loop, process, solver_run, whole
from commands.test_report_advice import dot, polynomial, program, thread_time, viscosity
from commands.test_report_advice import function as advised

HOSTILE = "</script><img src=x onerror=alert(1)> &amp; \x1b[0m"
SOURCE = [f"    statement_{number};" for number in range(1, 30)]
SOURCE[6] = f"      {HOSTILE}"


def advised_run():
    """Of 16 s, 4 are spent waiting for a core."""
    waiting = thread_time(running=2.0, waiting_for_core=4.0)
    return program(viscosity(), dot(), polynomial(**waiting))


class SelectionTest(pages.PageTest):
    def show_source(self, *options, **view):
        self.write("\n".join(SOURCE).encode(), "cg.c")
        self.show(solver_run(), options=["--source-dir", ".", *options], **view)
        self.choose("spmv", "functions")

    def table(self, selector):
        return self.tab.each(selector, "Array.from(node.cells, cell => cell.textContent)")

    def test_the_answer_then_the_advice_then_the_evidence(self):
        (file,) = self.show(advised_run())
        parts = "#answer, #thread-time, #advice, #functions, #flame"
        tops = [box["top"] for box in self.tab.boxes(parts)]
        self.assertEqual(tops, sorted(set(tops)))
        shares = self.tab.texts("#thread-time li")
        self.assertEqual(shares, ["75% running", "25% waiting for a core"])
        text = self.gflops("report", file).stdout
        self.assertIn(", ".join(shares), text)
        self.assertIn("Limits  " + self.tab.texts("#thread-time dd")[1], text)
        for name, limit in zip(
            self.names("functions"), self.column("limit", "functions"), strict=True
        ):
            self.assertRegex(text, f"(?m)^{name} .* {re.escape(limit)}$")
            self.assertNotIn(limit, ("", "waiting-for-core"))
        running, waiting = self.tab.boxes("#thread-time .parts > *")
        self.assertAlmostEqual(running["width"] / waiting["width"], 3, 1)

        advice = self.report(file)["advice"]
        self.assertGreater(len(advice), 1)
        for key, selector in ("title", "strong"), ("gain", ".gain"), ("try", ".action"):
            self.assertEqual(self.tab.texts(f"#advice {selector}"), [one[key] for one in advice])

    def test_advice_leads_to_its_function_and_line(self):
        stored = program(viscosity(lines=[line(n, fma(10**9), 100) for n in (10, 11)]), dot(9.0))
        self.show(stored, width=pages.PHONE)
        self.choose("dot", "functions")
        links = self.tab.texts("#advice .where button")
        (place,) = [at for at, text in enumerate(links) if "viscosity.c:10" in text]
        self.tab.click(f"#advice > ol > li:nth-child({place + 1}) .where button")
        self.assertEqual(self.selected("functions"), "viscosity")
        self.assertEqual(self.tab.texts("#source .chosen th"), ["10"])
        (title,) = self.tab.boxes("#detail-title")
        self.assertTrue(0 <= title["top"] < self.tab.run("innerHeight"))

    def test_a_runtime_is_named_and_the_page_opens_on_what_computes(self):
        spin = advised("+0x1f780", 9.0, {}, **thread_time(openmp_wait=9.0))
        self.show(program(spin, dot()))
        self.assertEqual(self.tab.texts("#functions .tag"), ["OpenMP"])
        self.assertEqual(self.selected("functions"), "dot")

    def test_without_advice_it_says_why(self):
        note = self.report(*self.show(solver_run()))["advice_note"]
        self.assertEqual(self.tab.text("#advice"), note)

    def test_figures_reason_and_source_stand_beside_the_table(self):
        self.show_source()
        (table,) = self.tab.boxes("#functions")
        for box in self.tab.boxes("#detail-answer, #reason, #loops, #source"):
            self.assertGreater(box["left"], table["right"])
            self.assertLess(box["top"], table["top"] + 400)
        self.assertEqual(
            self.tab.texts("#detail-answer dd"), ["20.00%", "10.00", "1.00 s", "10.0 Gflop"]
        )
        self.tab.point_at("#flame")
        (title,) = self.tab.boxes("#detail-title")
        self.assertTrue(0 <= title["top"] < self.tab.run("innerHeight"))

    def test_source_lines_have_their_shares_and_stay_text(self):
        self.show_source()
        self.assertEqual(
            self.table("#source .line"),
            [
                ["", "", "5", "statement_5;"],
                ["", "", "6", "statement_6;"],
                ["12.5%", "8.0%", "7", "  " + HOSTILE.replace("\x1b", r"\x1b")],
                ["7.5%", "1.2%", "8", "statement_8;"],
                ["", "", "9", "statement_9;"],
                ["", "", "10", "statement_10;"],
                ["5.0%", "0.6%", "2", "(in axpy)"],
            ],
        )
        self.assertEqual(self.tab.texts("#source .file"), ["cg.c", "vec.h"])
        self.assertIn("Not shown: No such file", self.tab.text("#source"))
        self.assertEqual(self.tab.boxes("img"), [])
        self.tab.click("#loops tbody tr:nth-child(2) button")
        self.assertEqual(self.tab.texts("#source .chosen th"), ["6", "7"])
        self.choose("dgemm", "functions")
        self.assertIn("debug information (-g)", self.tab.text("#source-about"))
        self.assertTrue(self.tab.one("#loops-section", "node.hidden"))

    def test_without_source_the_lines_keep_their_figures(self):
        self.show_source("--no-source")
        self.assertEqual(self.table("#source .line")[0], ["12.5%", "8.0%", "7", ""])
        self.assertIn("no source text", self.tab.text("#source-about"))

    def test_loops_have_the_limits_of_the_report(self):
        work = chained_dot()["sources"]["trace"]
        loops = [loop(None, 4100, (4, 9), fma(1), 2500) | work]
        chained = function("dot", fma(1), 2500, file="/project/cg.c", line=3, loops=loops)
        stored = whole([chained | {"sources": {"trace": work}}], 2.5, machine=gauged_machine())
        (reported,) = self.report(*self.show(stored))["functions"]
        self.assertEqual(self.tab.texts("#loops [data-column=limit]"), ["latency"])
        self.assertIn(reported["explanation"]["sentence"], self.tab.texts("#reason dd"))
        place = reported["explanation"]["place"]
        self.assertIn(f"cg.c:{place['line']}, in dot", self.tab.texts("#reason dd"))
        self.tab.click("#loops button")
        self.assertIn(reported["loops"][0]["own"]["sentence"], self.tab.text("#loop-reason"))

    def test_an_ipc_from_few_samples_is_marked_or_left_out(self):
        for samples, pattern in (100, r"\d\S*"), (99, r"~\d\S*"), (9, ""):
            self.show(program(advised("f", samples / 1000, {"fma64": 1}, clock_ghz=2.0)))
            self.assertRegex("".join(self.tab.texts("#loops [data-column=ipc]")), f"^{pattern}$")

    def test_a_failed_program_has_its_exit_status(self):
        for status, expected in (3, "exited with status 3"), (0, ""):
            own = [process(7, "sh", 2, {}, status=status)]
            self.show(whole([function("solve", fma(10**9), 400)], pid=7, per_process=own))
            self.assertEqual(
                "".join(re.findall(r"exited with status \d", self.tab.text("#notes"))), expected
            )

    def test_the_lines_of_loops_are_never_cut(self):
        own, other = "/project/advection_of_momentum_kernel.f90", "/lib/" + "long_" * 9 + ".h"
        loops = [
            loop(depth - 1 if depth else None, 4100, (1000 + depth, 2000), fma(10**9), 500)
            | {"file": own if depth < 4 else other}
            for depth in range(5)
        ]
        stored = whole([function("f", fma(10**9), 500, file=own, line=1, loops=loops)])
        for width in pages.PHONE, 1000, 1280:
            self.show(stored, width=width)
            names = self.tab.texts("#loops tbody th")
            self.assertEqual([name[-9:] for name in names], [f"100{n}-2000" for n in range(5)])
            cut = "node.scrollWidth > node.clientWidth"
            self.assertNotIn(True, self.tab.each("#loops button, #loops-frame", cut))
            self.assert_sound()


if __name__ == "__main__":
    pages.main()
