"""What gflops report reads, and what it refuses."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import subprocess
import unittest
import zipfile
from pathlib import Path

from profiles import ReportTest, entry, profile, region, solver


def changed(*path):
    """The solver's profile, with the last argument at the place that the others lead to."""
    content = place = solver()
    for key in path[:-2]:
        place = place[key]
    place[path[-2]] = path[-1]
    return content


def chain(depth):
    return profile(entry(1, {}), [region("r", i - 1 if i else None, 1, {}) for i in range(depth)])


def zipped(text):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("gflops.json", text)
    return content.getvalue()


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


class Accepted(ReportTest):
    def test_spellings_of_one_profile(self):
        expected = self.report(self.write(solver()))
        indented = json.dumps(solver(), indent="\t")
        later = changed("regions", 0, "sources", "future", {"ops": {"x": 1}})
        later["regions"][1]["ranks"] = [{"a": None}]
        for content in [
            b"\xef\xbb\xbf" + indented.encode(),
            indented.replace("\n", "\r\n").encode() + b"\r\n\r\n",
            json.dumps(solver(), separators=(",", ":")).encode(),
            reversed_keys(solver()),
            {"later_list": [{"name": "f"}, 1, []], "note": True, "none": []}
            | later
            | {"last": 1.5},
            changed("regions", 2, "calls", 100.0),
        ]:
            self.assertEqual(self.report(self.write(content)), expected)
        self.assertEqual(self.report("-", input=indented), expected)

    def test_a_file_of_the_first_release(self):
        report = self.report(Path(__file__).parent / "version1.json")
        inner = report["regions"][1]
        self.assertEqual((inner["name_hex"], inner["ops"]), ("ff", {"fma32": 2**64 - 1}))
        self.assertEqual(report["regions"][0]["per_thread"][1]["flop"], 2 * (2**64 - 1))
        self.assertEqual(report["regions"][0]["peak_gflops"], 180)
        self.assertEqual(inner["callers"][0]["frames"], ["kernel+0x1c", "main+0x40"])
        self.assertEqual(report["benchmarks"][0]["alloc_bytes"], 8000)

    def test_what_a_later_release_counts_or_doubts_makes_the_count_incomplete(self):
        for content in [
            changed("regions", 0, "incomplete", ["cosmic-rays"]),
            changed("regions", 0, "sources", "macros", "ops", "fma8", 5),
        ]:
            setup = self.regions(self.write(content))["setup"]
            self.assertEqual((setup["flop"], setup["incomplete"]), (1000, ["unknown"]))

    def test_the_least_profile(self):
        least = {"format": "gflops-profile", "version": 1, "total": {"calls": 1, "sources": {}}}
        file = self.write(least)
        self.assertIsNone(self.report(file)["total"]["seconds"])
        for name in "text", "markdown", "csv":
            self.assertIn("total", self.text("--format", name, file))

    def test_the_deepest_tree(self):
        self.assertIn("4096: r", self.text(self.write(chain(4096))))


class Refused(ReportTest):
    def refuse(self, file, cause):
        result = self.gflops("report", file, status=2)
        self.assertEqual(result.stdout, "")
        self.assertTrue(result.stderr.startswith(f"gflops: {file}: "), result.stderr)
        self.assertIn(cause, result.stderr)

    def test_files_that_are_not_there_to_read(self):
        self.refuse("absent.json", "No such file")
        self.refuse(".", "Is a directory")
        self.assertRegex(self.gflops("report", status=2).stderr, "gflops run.*GFLOPS_OUT")
        for name, hint in ("gflops.json.old", "was killed"), ("gflops.0.json", "ranks of a job"):
            (self.folder / name).touch()
            self.assertIn(hint, self.gflops("report", status=2).stderr)
        empty = self.gflops("report", "-", stdin=subprocess.DEVNULL, status=2)
        self.assertIn("standard input: the file is empty", empty.stderr)

    def test_files_of_other_kinds(self):
        good = json.dumps(solver())
        for content, cause in [
            (b"", "empty"),
            (b"\xef\xbb\xbf \n", "empty"),
            (b"\x7fELF\0\0", "not a gflops profile"),
            (b"[1, 2]", "not a gflops profile"),
            (gzip.compress(good.encode()), "compressed with gzip"),
            (bz2.compress(good.encode()), "compressed with bzip2"),
            (lzma.compress(good.encode()), "compressed with xz"),
            (b"\x28\xb5\x2f\xfd\x24\x00\x01\0\0\x99\xe9\xd8\x51", "compressed with zstd"),
            (zipped(good), "compressed with zip"),
            (good.encode("utf-16"), "not UTF-8"),
            (good.encode("utf-16-le"), "not UTF-8"),
            ({}, "not a gflops profile"),
            ({"version": "2.1", "regions": 3}, "not a gflops profile"),
            ({"format": "other"}, "not a gflops profile"),
            (self.text("--format=json", self.write(solver())).encode(), "a JSON report"),
            (changed("version", 2), "version 2"),
            (reversed_keys(changed("version", 2) | {"regions": [7]}), "version 2"),
            ((good + good).encode(), "holds only one"),
            (b'{"format": "gflops-profile",\n\n"version" 1}', "line 3"),
            (b'{"pid": 1, "pid": 2}', "twice"),
        ]:
            self.refuse(self.write(content), cause)

    def test_wrong_values_are_named_by_their_place(self):
        ops = ("total", "sources", "macros", "ops")
        for change, cause in [
            (("version", "1"), "version must be"),
            (("version", 0), "version must be"),
            (("total", None), "total is missing"),
            (("regions", {}), "regions must be an array"),
            (("regions", 1, 7), "regions[1] must be an object"),
            (("regions", 1, "calls", -1), "regions[1].calls must be"),
            (("regions", 1, "calls", 1.5), "regions[1].calls must be"),
            (("regions", 1, "seconds", -0.1), "regions[1].seconds must be"),
            (("regions", 1, "seconds", "1"), "regions[1].seconds must be"),
            (("regions", 1, "threads", 2**32), "regions[1].threads must be"),
            (("regions", 1, "name", 3), "regions[1].name must be"),
            (("regions", 1, "name", None), "regions[1].name is missing"),
            (("regions", 1, "name", {"hex": "6"}), "regions[1].name.hex must be"),
            (("regions", 1, "name", {"hex": "6100"}), "NUL"),
            (("regions", 1, "name", "a\0"), "NUL"),
            (("regions", 1, "name", "setup"), "same parent and name as regions[0]"),
            (("regions", 1, "parent", 1), "regions[1].parent must be"),
            (("regions", 1, "incomplete", "unclosed"), "incomplete must be an array"),
            (("regions", 3, "per_thread", 0, "ops", []), "per_thread[0].ops must be"),
            (("regions", 2, "callers", 1, "frames", [1]), "callers[1].frames[0] must be"),
            (("benchmarks", 0, "samples", [-1]), "samples[0] must be"),
            (("machine", "peaks", 0, "gflops", 0), "machine.peaks[0].gflops must be"),
            ((*ops, "add64", -5), "total.sources.macros.ops.add64 must be"),
            ((*ops, "add64", str(2**64)), "add64 must be"),
            ((*ops, "add64", 2**64), "string of digits"),
        ]:
            self.refuse(self.write(changed(*change)), cause)

    def test_limits(self):
        self.refuse(self.write(chain(4097)), "limit of 4096")
        self.refuse(self.write(b'{"a": ' + b"[" * 100_000), "limit of 2048")
        file = self.write(solver())
        os.truncate(self.folder / file, 65 << 30)
        self.refuse(file, "limit of 64 GiB")

    def test_a_file_cut_anywhere(self):
        whole = json.dumps(solver(), indent=1).encode()
        for length in [1, len(whole) - 1, *random.Random(1).sample(range(1, len(whole)), 25)]:
            self.refuse(self.write(whole[:length]), "truncated")

    def test_one_bad_file_among_many_is_named(self):
        bad = self.write(b"{")
        for argv in [self.write(solver()), bad], ["--times-from", bad, self.write(solver())]:
            self.assertIn(f"{bad}: truncated", self.gflops("report", *argv, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
