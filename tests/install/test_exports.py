"""What the installed libraries let a program link against."""

import re
import unittest
from pathlib import Path

from installed import InstalledTest


def expand(pattern):
    braces = re.fullmatch(r"(.*?)\{(.*?)\}(.*)", pattern)
    if not braces:
        return [pattern]
    before, parts, after = braces.groups()
    return [name for part in parts.split(",") for name in expand(before + part + after)]


def listed():
    lines = Path(__file__).with_name("exports.txt").read_text().splitlines()
    return {name for line in lines if line and line[0] != "#" for name in expand(line)}


class Exports(InstalledTest):
    def symbols(self, *options, library):
        table = self.call("nm", "--defined-only", "-P", *options, self.prefix.libraries / library)
        rows = [line.split() for line in table.splitlines() if not line.endswith(":")]
        return {row[0]: row[1:] for row in rows}

    def test_the_shared_library_exports_the_list(self):
        self.assertEqual(set(self.symbols("-D", library="libgflops.so")), listed())

    def test_every_declared_function_is_in_the_list(self):
        text = "".join(path.read_text() for path in self.prefix.path.glob("include/**/*.h"))
        declared = set(re.findall(r"^GFLOPS_API [^(]*?(\w+)\(", text, re.MULTILINE))
        self.assertIn("gflops_flop", declared)
        self.assertEqual(declared - listed(), set())

    def test_each_counter_has_eight_bytes(self):
        symbols = self.symbols("-D", library="libgflops.so")
        sizes = {int(row[2], 16) for name, row in symbols.items() if "_tls1_" in name}
        self.assertEqual(sizes, {8})

    def test_the_static_library_has_the_list_and_claims_no_other_name_of_the_users(self):
        names = set(self.symbols("--extern-only", library="libgflops.a"))
        self.assertEqual(listed() - names, set())
        own = re.compile(r"gflops_|DW\.ref\.|_")
        self.assertEqual({name for name in names - listed() if not own.match(name)}, set())

    def test_the_soname_has_a_version(self):
        library = self.prefix.libraries / "libgflops.so"
        self.assertIn("soname: [libgflops.so.0]", self.call("readelf", "-d", library))
        self.assertTrue(library.samefile(library.with_name("libgflops.so.0")))

    def test_every_part_gives_the_same_version(self):
        version = self.call("pkg-config", "--modversion", "gflops").strip()
        self.assertRegex(version, r"^\d+\.\d+\.\d+$")
        self.assertEqual(self.gflops("--version").stdout, f"gflops {version}\n")


if __name__ == "__main__":
    unittest.main()
