"""The page of a whole program's profile."""

import base64
import re

import pages
from commands.profiles import bandwidths, entry, machine, profile, region, solver
from commands.runs import fma, function, line, loop, process, solver_run, stack, whole


class FunctionTest(pages.PageTest):
    def frames(self):
        """The label of each frame, and its width as a part of the whole."""
        labels = self.tab.each("#flame .cell", "node.ariaLabel")
        (chart,) = self.tab.boxes("#flame")
        widths = [
            (box["width"] + 2) / chart["width"] for box in self.tab.boxes("#flame .cell rect")
        ]
        return dict(zip(labels, widths, strict=True))

    def click_frame(self, label):
        self.tab.click(f'#flame [aria-label^="{label}"] rect')

    def test_only_the_cards_that_have_something(self):
        first, last = ["What to fix first", "Functions"], ["Over time", "Processes", "Machine"]
        self.show(solver_run())
        self.assertEqual(self.cards(), [*first, "Roofline", "Flame graph", *last])
        self.assert_sound()
        self.show(solver_run(regions=[region("r", None, 1.0, fma(1))]))
        self.assertEqual(
            self.cards(), [*first, "Regions", "Roofline", "Flame graph", "Icicle", *last]
        )
        self.assertEqual(self.names(), ["total", "r"])
        self.show(profile(entry(1.0, fma(1))))
        self.assertEqual(self.cards(), ["Regions", "Machine"])
        parts = self.tab.each("#selection > section:not([hidden])", "node.id")
        self.assertEqual(parts, ["operations-section"])

    def test_the_flame_graph_shows_what_changed(self):
        def run(program, **samples):
            module = f"/build/{program}"
            return whole([function(name, fma(9), n, module=module) for name, n in samples.items()])

        old = run("app.old", grew=1000, same=1000, shrank=1000, rare=30, gone=500)
        new = run("app.new", grew=1500, same=1020, shrank=200, rare=90, come=600)
        self.show(old, new, options=["--compare"], width=pages.WIDE)
        labels = self.tab.each("#flame .cell", "node.ariaLabel")
        tones = self.tab.each("#flame .cell", "node.classList[1]")
        expected = {
            "all: 3.53 s → 3.41 s": "heat-none",
            "app.new: 3.53 s → 3.41 s": "heat-none",
            "grew: 1.00 s → 1.50 s": "rose-1",
            "same: 1.00 s → 1.02 s": "heat-none",
            "come: none → 600 ms": "rose-2",
            "shrank: 1.00 s → 200 ms": "fell-2",
            "rare: 30.0 ms → 90.0 ms": "heat-none",
        }
        self.assertEqual(dict(zip(labels, tones, strict=True)), expected)
        self.assert_sound()
        self.tab.click("#flame-colour [value=peak]")
        self.assertEqual(self.tab.each("#flame .cell.rose-1", "node.id"), [])
        self.show(new)
        self.assertEqual(self.tab.each("#flame-colour", "node.hidden"), [True])

    def test_a_function_with_other_callers_is_compared_on_all_paths(self):
        functions = [function("main", {}), function("step", {}), function("f", fma(9), 1000)]
        old = whole(functions, stacks=[stack(None, 0), stack(0, 1), stack(1, 2, samples=1000)])
        new = whole(functions, stacks=[stack(None, 0), stack(0, 2, samples=1000)])
        self.show(old, new, options=["--compare"])
        labels = self.tab.each("#flame .cell.heat-none", "node.ariaLabel")
        self.assertEqual(labels[1:], ["main: 1.00 s → 1.00 s", "f: 1.00 s → 1.00 s on all paths"])

    def test_python_comes_first(self):
        frame = {"name": "<b>fit", "file": "/project/model.py", "first_line": 3, "threads": 1}
        cost = {"ops": fma(25 * 10**9), "sample_count": 1000, "thread_seconds": 1.0}
        frames = [frame | cost | {"line": 4}, frame | cost | {"line": 7}]
        self.show(solver_run() | {"script_frames": frames})
        self.assertEqual(self.cards()[0], "Python")
        rows = self.tab.each("#python tbody tr", "Array.from(node.cells, (c) => c.textContent)")
        self.assertEqual([row[0] for row in rows], ["<b>fit", "model.py:4", "model.py:7"])
        self.assertEqual(rows[1][1:5], ["50.0%", "1.00 s", "50.0%", "50.00"])
        self.assertIn("is exact", self.tab.text("#python-about"))
        self.assertTrue(any("fit (model.py:7)" in label for label in self.frames()))
        self.assert_sound()
        self.tab.click("#flame-code [value=native]")
        self.assertTrue(any(label.startswith("dgemm") for label in self.frames()))

    def test_the_table(self):
        self.show(solver_run(), width=pages.WIDE)
        self.assertEqual(self.names("functions"), ["dgemm", "spmv", "memcpy", "norm"])
        self.assertEqual(self.column("rate", "functions"), ["88.00", "10.00", "", "~40.00"])
        self.assertEqual(
            self.column("time-share", "functions"), ["50.0%", "25.0%", "23.6%", "~1.3%"]
        )
        self.assertEqual(self.column("flop-share", "functions"), ["88.0%", "10.0%", "", "2.0%"])
        self.assertIn("traced run", self.tab.text("#functions-about"))
        self.assertIn("4 of 5 functions are shown, with 99.9%", self.tab.text("#functions-shown"))
        self.tab.press("/", "s", "o", "l", "Enter")
        self.assertEqual(self.names("functions"), ["solve"])
        self.assertEqual(self.tab.text("#detail-title"), "solve")
        self.assertRegex(self.tab.text("#detail"), r"Flop, by trace\s*1,000")

    def test_idle_functions_are_neither_listed_nor_printed(self):
        idle = [function(f"idle_{i}", {}, i % 2, moved=8) for i in range(400)]
        small = [function(f"small_{i}", fma(1), moved=8) for i in range(100)]
        self.show(whole([function("work", fma(10**9), 5000, moved=10**9), *idle, *small]))
        text = "window.printed = document.querySelector('main').innerText"
        self.tab.run(f"addEventListener('beforeprint', () => {text})")
        document = base64.b64decode(self.tab.call("Page.printToPDF")["data"])
        self.assertIn("1 of 501 functions", self.tab.run("printed"))
        self.assertNotRegex(self.tab.run("printed"), "idle_|small_")
        self.assertIn(len(re.findall(rb"/Type /Page\b", document)), (1, 2))

    def test_a_function_has_its_dot(self):
        self.show(solver_run(machine=machine(bandwidths=bandwidths(L1=300.0, DRAM=20.0))))
        self.choose("spmv", "functions")
        self.assertEqual(self.selected("roofline"), "spmv")
        self.assert_sound()

    def zoomed(self):
        """The name of the frame that fills the width."""
        return [name for name, width in self.frames().items() if width > 0.999][-1].split(":")[0]

    def test_the_flame_graph_has_the_cursor_of_the_table(self):
        self.show(solver_run())
        self.click_frame("norm")
        self.choose("spmv", "functions")
        self.assertEqual(self.selected("flame"), "spmv")
        self.tab.focus("#flame")
        self.tab.press("Enter")
        self.assertEqual(self.zoomed(), "spmv")
        self.choose("memcpy", "functions")
        self.tab.focus("#flame")
        self.tab.press("Enter")
        self.assertEqual(self.zoomed(), "memcpy")

    def test_the_zoom_outlasts_the_measure_and_ends_with_a_second_click(self):
        self.show(solver_run())
        self.click_frame("solve")
        self.tab.click("#flame-measure [value=flop]")
        self.assertEqual(self.zoomed(), "solve")
        self.click_frame("solve")
        self.assertIn("dgemm: 8.00 Gflop · 8.0%", self.frames())

        self.show(solver_run(False))
        self.click_frame("solve")
        for measure in "flop", "time":
            self.tab.click(f"#flame-measure [value={measure}]")
        self.assertEqual(self.zoomed(), "solve")

    def test_the_flame_graph_by_time_and_by_flop(self):
        self.show(solver_run())
        frames = self.frames()
        self.assertAlmostEqual(frames["dgemm: 1.80 s · 45.0%"], 0.45, 2)
        self.assertIn("[no call path]: ~45.0 ms · 1.1%", frames)
        self.tab.click("#flame-measure [value=flop]")
        self.assertAlmostEqual(self.frames()["solve: 92.0 Gflop · 92.0%"], 0.92, 2)
        self.click_frame("dgemm: 8.00")
        self.assertEqual(self.tab.texts("#functions [aria-selected=true] .name"), ["dgemm"])
        self.assertEqual(len(self.tab.boxes("#flame .ring")), 2)
        self.click_frame("solve")
        self.assertAlmostEqual(self.frames()["dgemm: 80.0 Gflop · 80.0%"], 80 / 92, 2)
        self.tab.focus("#flame")
        self.tab.press("ArrowDown", "ArrowRight")
        self.assertEqual(self.tab.text("#detail-title"), "spmv")
        self.tab.press("Escape")
        self.assertIn("dgemm: 8.00 Gflop · 8.0%", self.frames())

    def test_flop_without_call_paths_is_by_module(self):
        self.show(solver_run(False))
        self.tab.click("#flame-measure [value=flop]")
        self.assertAlmostEqual(self.frames()["libblas.so.3: 88.0 Gflop · 88.0%"], 0.88, 2)
        self.assertIn("--call-paths", self.tab.text("#flame-about"))

    def test_the_timeline_and_the_processes(self):
        self.show(solver_run())
        self.tab.point_at("#timeline .area")
        self.assertRegex(self.tab.text("#tooltip"), r"1.00 s to 2.00 s\s*GFlops\s*12.00")
        self.assertEqual(self.column("end", "processes"), ["exit 0", "signal 9", "exit 0"])
        self.assertEqual(self.column("rate", "processes"), ["32.67", "4.00", "n/a"])
        self.assertIn("it is setuid", self.tab.text("#processes"))
        self.assertEqual(self.column("rank", "processes"), [])

    def test_functions_are_followed_across_runs(self):
        old = [function("f", fma(10), offset=32), function("f", fma(500), offset=16)]
        new = [function("f", fma(500), offset=48), function("f", fma(20), offset=64)]
        new += [function("f", {}, offset=8), function("g", fma(1))]
        self.show(whole(old), whole(new, start=5.0), solver() | {"started": 1})
        self.assertEqual(self.names("changes"), ["total", "f #2", "g", "f #1"])
        self.assertEqual(self.column("flop", "changes")[1:], ["+100.0%", "", "same"])
        self.choose("f #2", "changes")
        self.assertRegex(self.tab.text("#detail"), r"Flop, by trace\s*40")
        self.assert_sound()

    def test_names_stay_text_and_odd_profiles_draw(self):
        name = "</script><img src=x onerror=alert(1)>"
        parts = dict(lines=[line(1, fma(1), inlined=name)], loops=[loop(None, 0, None, {})])
        stored = whole(
            [function(name, fma(2**62), module=name, file=name, **parts)],
            stacks=[stack(i - 1 if i else None, 0, fma(2**62 * (i == 4095))) for i in range(4096)],
            counted=True,
            per_process=[process(1, name, None, None, untraced=name, start=None, ending=None)],
            timeline=[{"end": 0, "ops": {}}, {"end": 1, "ops": {}}],
        )
        for width in 1280, 360:
            self.show(stored, width=width)
            self.assertEqual(self.tab.one("#functions .name", "node.title"), name)
            self.assertIn("Zoom in for deeper levels", self.tab.text("#flame"))
            self.assertEqual(self.tab.boxes("img"), [])
            self.assert_sound()


if __name__ == "__main__":
    pages.main()
