"""Perf maps and jitdumps. Each is written for a process number that no process can have."""

import os
import random
import struct
import unittest
from collections import Counter
from pathlib import Path

from feeding import Feed, SymbolsTest, function_named, work_by_name

PID_MAX_LIMIT = 1 << 22


class PerfMaps(SymbolsTest):
    def setUp(self):
        super().setUp()
        self.feed = Feed(self)
        self.pid = os.getpid()

    def new_process(self, text, *addresses):
        self.pid += PID_MAX_LIMIT
        path = Path(f"/tmp/perf-{self.pid}.map")
        path.unlink(missing_ok=True)
        self.addCleanup(path.unlink, missing_ok=True)
        path.write_bytes(text.encode())
        module = self.feed.module("", inode=0, pid=self.pid)
        for address in addresses:
            self.feed.tell("work", [[module, address]], 0, 1)
        return path

    def test_as_node_and_java_write_them(self):
        java = "double Dot.dot(double[], double[])"
        self.new_process("7f00 10 JS:*dot /a b.js:1:13\n", 0x7EFF, 0x7F00, 0x7F0F, 0x7F10)
        self.new_process(f"0x00007f0000000100 0x0000000000000020 {java}\n", 0x7F0000000110)
        self.new_process(f"\r\n  500\t20  {java} \r\n", 0x510, 0x7F00)
        profile = self.feed.finish()
        self.assertEqual(work_by_name(profile), {"JS:*dot /a b.js:1:13": 2, java: 2, "[jit]": 3})
        self.assertEqual(profile["warnings"], [])

    def test_the_manglings_of_julia_and_numba(self):
        tags = "B2v1B38c8tJTIeFIjxB2IKSgI4CrvQClQZ6FczSBAA_3dE5ArrayIdLi1E1C7mutable7alignedE"
        names = {
            "julia_axpy!_123": "axpy!",
            "jfptr_step_2_77": "step_2",
            "julia_set": "julia_set",
            f"_ZN8__main__3dot{tags}": "dot",
            f"_ZN7cpython3pkg3mod4norm{tags}": "pkg.mod.norm",
            f"cfunc._ZN8__main__5outer12_3clocals_3e12_3clambda_3e{tags}": "outer.<lambda>",
            f"_ZN13_3cdynamic_3e28__numba_parfor_gufunc_0x7f00{tags}": "__numba_parfor_gufunc",
            "_ZN4grid4normEPKd": "grid::norm(double const*)",
            "_ZN99short": "_ZN99short",
        }
        text = "".join(f"{i + 1:x} 1 {symbol}\n" for i, symbol in enumerate(names))
        self.new_process(text, *range(1, len(names) + 1))
        self.assertEqual(work_by_name(self.feed.finish()), dict.fromkeys(names.values(), 1))

    def test_reused_memory_is_said(self):
        self.new_process("100 20 old\n110 20 new\n", 0x100, 0x110)
        profile = self.feed.finish()
        self.assertEqual(work_by_name(profile), {"old": 1, "new": 1})
        self.assertRegex(profile["warnings"][0], "several names")

    def test_bad_lines_are_left_out_and_said(self):
        bad = ["title", "-1 200 signed", "100 20", "1" * 20 + " 20 huge", "100 20 a\r300 8 b"]
        self.new_process("\n".join([*bad, "200 10 last"]), 0x100, 0x200)
        profile = self.feed.finish()
        self.assertEqual(work_by_name(profile), {"[jit]": 1, "last": 1})
        self.assertRegex(profile["warnings"][0], "left out, 5 in all")

    def test_only_this_runs_plain_file_is_read(self):
        os.utime(self.new_process("100 20 stale\n", 0x100), (1, 1))
        link = self.new_process("", 0x100)
        (self.folder / "target").write_text("100 20 linked\n")
        link.unlink()
        link.symlink_to(self.folder / "target")
        pipe = self.new_process("", 0x100)
        pipe.unlink()
        os.mkfifo(pipe)
        self.assertEqual(work_by_name(self.feed.finish()), {"[jit]": 3})


def record(kind, body):
    return struct.pack("<IIQ", kind, 16 + len(body), 0) + body


def load(pid, start, size, name, index=0):
    fields = struct.pack("<IIQQQQ", pid, pid, start, start, size, index)
    return record(0, fields + name.encode() + b"\0" + b"\x90" * size)


def move(pid, start, size, index):
    return record(1, struct.pack("<IIQQQQQ", pid, pid, start, 0, start, size, index))


def lines(start, *entries):
    table = b"".join(struct.pack("<QII", at, line, 0) + file + b"\0" for at, line, file in entries)
    return record(2, struct.pack("<QQ", start, len(entries)) + table)


def header(pid):
    return struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, pid, 0, 0)


class Jitdumps(SymbolsTest):
    pid = os.getpid() + PID_MAX_LIMIT

    def profile(self, content, addresses, pid=pid):
        path = self.folder / f"jit-{self.pid}.dump"
        path.write_bytes(content)
        feed = Feed(self)
        module = feed.module(path, pid=pid)
        path.unlink()
        for address in addresses:
            feed.tell("work", [[module, address]], 0, 1)
        return feed.finish()

    def test_lines_with_and_without_llvms_offset(self):
        for shift in (0, 0x40):
            table = lines(0x100, (0x100 + shift, 7, b"/a.js"), (0x108 + shift, 9, b"\xff"))
            content = header(self.pid) + table + load(self.pid, 0x100, 16, "f")
            found = function_named(self.profile(content, [0x100, 0x107, 0x108]), "f")
            self.assertEqual((found["file"], found["line"]), ("/a.js", 7))
            self.assertEqual({x["number"]: x["work"] for x in found["lines"]}, {7: 2, 9: 1})

    def test_a_child_has_its_parents_code_but_not_its_siblings(self):
        loads = [load(self.pid + i, 0x100 * (i + 1), 1, f"f{i}") for i in range(3)]
        content = header(self.pid) + b"".join(loads)
        profile = self.profile(content, [0x100, 0x200, 0x300], pid=self.pid + 1)
        self.assertEqual(work_by_name(profile), {"f0": 1, "f1": 1, "[jit]": 1})

    def test_random_loads_and_moves_up_to_any_damage(self):
        for seed in range(30):
            rng = random.Random(seed)
            content, sizes, names_at = header(self.pid), [], [set() for _ in range(400)]
            for _ in range(rng.randrange(1, 20)):
                start = rng.randrange(360)
                if sizes and rng.random() < 0.3:
                    index = rng.randrange(len(sizes))
                    content += move(self.pid, start, sizes[index], index)
                else:
                    index = len(sizes)
                    sizes.append(rng.randrange(40))
                    content += load(self.pid, start, sizes[index], f"f{index % 7}", index)
                content += record(rng.randrange(3, 9), rng.randbytes(rng.randrange(20)))
                for names in names_at[start : start + sizes[index]]:
                    names.add(f"f{index % 7}")
            lost = load(self.pid, 0, 400, "lost")
            damage = rng.choice([b"", lost[: rng.randrange(1, len(lost))], bytes(16) + lost])

            expected = Counter(min(names) if len(names) == 1 else "[jit]" for names in names_at)
            profile = self.profile(content + damage, range(400))
            self.assertEqual(work_by_name(profile), expected, seed)
            self.assertEqual("damaged" in " ".join(profile["warnings"]), bool(damage), seed)


if __name__ == "__main__":
    unittest.main()
