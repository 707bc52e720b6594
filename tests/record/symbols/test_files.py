"""Files that are split, deleted, replaced or damaged."""

import os
import random
import re
import resource
import shutil
import socket
import time
import unittest
from pathlib import Path

from feeding import Feed, SymbolsTest, arithmetic, disassemble, function_named, tool, work_by_name

KERNELS = "specimens/kernels.c"
SECTION_HEADERS_AT = 0x28


def gemv_of(library):
    return arithmetic(disassemble(library, "--disassemble=gemv"))


class DebugFiles(SymbolsTest):
    def split(self, *options):
        library = self.build(KERNELS, "-O1", "-g", "-fvisibility=hidden", *options)
        code = gemv_of(library)
        debug = self.folder / "specimen.debug"
        tool("objcopy", "--only-keep-debug", library, debug)
        tool("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", library)
        return library, debug, code

    def test_by_link(self):
        for option in "-Wl,--build-id", "-Wl,--build-id=none":
            library, debug, code = self.split(option)
            self.assertEqual(len(function_named(self.name(library, code), "gemv")["lines"]), 2)
            (self.folder / ".debug").mkdir(exist_ok=True)
            debug.rename(self.folder / ".debug" / debug.name)
            self.assertEqual(len(function_named(self.name(library, code), "gemv")["lines"]), 2)

    def test_one_of_another_build_is_not_used(self):
        for option in "-Wl,--build-id", "-Wl,--build-id=none":
            library, debug, code = self.split(option)
            self.build(KERNELS, "-O0", "-g", option, output="other.so").rename(debug)
            [function] = self.name(library, code)["functions"]
            self.assertRegex(function["name"], r"^libspecimen\.so\+0x")

    def test_a_missing_one_is_not_fetched(self):
        library, debug, code = self.split("-Wl,--build-id")
        debug.unlink()
        os.mkfifo(debug)
        with socket.create_server(("127.0.0.1", 0)) as server:
            url = f"http://127.0.0.1:{server.getsockname()[1]}"
            profile = self.name(library, code, env=os.environ | {"DEBUGINFOD_URLS": url})
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
        self.assertEqual((profile["functions"][0]["lines"], profile["warnings"]), ([], []))

    def test_by_build_id(self):
        libm = Path(tool("gcc", "-print-file-name=libm.so.6").strip()).resolve()
        build_id = re.search(r"Build ID: (..)(\w+)|$", tool("readelf", "-n", libm))
        debug = Path(f"/usr/lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug")
        symbols = tool("nm", debug) if debug.exists() else ""
        if not (found := re.search(r"(\w+) t __sin_sse2", symbols)):
            self.skipTest("the C library's debug package is not installed")
        start = int(found[1], 16)
        first = disassemble(libm, f"--start-address={start}", f"--stop-address={start + 16}")[0]

        for count, has_lines in (1, False), (10**6, True):
            feed = Feed(self)
            feed.tell("work", [[feed.module(libm), first.offset]], 0, count)
            function = function_named(feed.finish(), "__sin_sse2")
            self.assertEqual(bool(function["lines"]), has_lines)


class Changes(SymbolsTest):
    def setUp(self):
        super().setUp()
        self.library = self.build(KERNELS, "-O1", "-Wl,--build-id")
        self.code = gemv_of(self.library)
        self.feed = Feed(self)

    def assert_nameless(self, warning):
        profile = self.feed.finish()
        self.assertEqual(work_by_name(profile), {"[libspecimen.so]": 3})
        [only] = profile["warnings"]
        self.assertRegex(only, f"libspecimen.so: .*{warning}")

    def test_deleted_after_it_was_seen(self):
        inode = self.library.stat().st_ino
        module = self.feed.module(self.library)
        self.library.unlink()
        self.build("specimens/by_hand.S")
        self.assertEqual(self.feed.module(f"{self.library} (deleted)", inode), module)
        self.assertNotEqual(self.feed.module(self.library), module)
        self.feed.work(module, self.code)
        self.assertEqual(work_by_name(self.feed.finish()), {"gemv": 3})

    def test_deleted_while_the_process_has_it_open(self):
        with self.library.open("rb") as file:
            self.library.unlink()
            inode = os.fstat(file.fileno()).st_ino
            module = self.feed.module(f"{self.library} (deleted)", inode, pid=os.getpid())
        self.feed.work(module, self.code)
        self.assertEqual(work_by_name(self.feed.finish()), {"gemv": 3})

    def test_replaced_before_it_was_seen(self):
        inode = self.library.stat().st_ino
        self.build(KERNELS, "-O0", output="other.so").rename(self.library)
        self.feed.work(self.feed.module(self.library, inode), self.code)
        self.assert_nameless("gone, changed")

    def test_written_after_the_process_ended(self):
        an_hour_ago = time.monotonic_ns() - 3600 * 10**9
        self.feed.work(self.feed.module(self.library, ended=an_hour_ago), self.code)
        self.assert_nameless("gone, changed")

    def test_written_over_after_it_was_seen(self):
        module = self.feed.module(self.library)
        self.library.write_bytes(self.build(KERNELS, "-O0", "-g", output="other.so").read_bytes())
        self.assertNotEqual(self.feed.module(self.library), module)
        self.feed.work(module, self.code)
        self.assert_nameless("changed since it ran")

    def test_more_copies_of_one_build_than_descriptors(self):
        feed = Feed(self, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
        for i in range(50):
            feed.work(feed.module(shutil.copy(self.library, self.folder / f"{i}.so")), self.code)
        self.assertEqual(work_by_name(feed.finish()), {"gemv": 150})


class Damage(SymbolsTest):
    def setUp(self):
        super().setUp()
        self.library = self.build(KERNELS, "-O2", "-g", "-Wl,--build-id=none")
        self.code = arithmetic(disassemble(self.library))
        self.sound = self.library.read_bytes()
        headers = re.findall(
            r"\] (\.\S+) +\w+ +\w+ (\w+) (\w+)", tool("readelf", "-SW", self.library)
        )
        self.sections = {
            name: range(int(start, 16), int(start, 16) + int(size, 16))
            for name, start, size in headers
        }

    def name_damaged(self, parts, copies):
        """The functions of each copy, which has random bytes in one of the parts."""
        chance = random.Random(1)
        feed = Feed(self)
        paths = [str(self.folder / f"{i}.so") for i in range(copies)]
        for path in paths:
            content = bytearray(self.sound)
            for at in chance.choices(chance.choice(parts), k=chance.choice([1, 4, 40])):
                content[at] = chance.choice([0, 0xFF, chance.randrange(256)])
            Path(path).write_bytes(content)
            feed.work(feed.module(path), self.code)
        feed.work(feed.module(self.library), self.code)
        functions = feed.finish()["functions"]
        sound = [each for each in functions if each["module"] == str(self.library)]
        self.assertEqual(sound, self.name(self.library, self.code)["functions"])
        return [[each for each in functions if each["module"] == path] for path in paths]

    def test_anywhere_costs_no_work(self):
        headers_at = int.from_bytes(self.sound[SECTION_HEADERS_AT:][:8], "little")
        headers = [range(0x200), range(headers_at, len(self.sound))]
        parts = [part for part in self.sections.values() if part] + 8 * headers
        for functions in self.name_damaged(parts, 200):
            self.assertEqual(sum(each["work"] for each in functions), len(self.code))

    def test_in_dwarf_costs_no_symbols(self):
        parts = [part for name, part in self.sections.items() if name.startswith(".debug")]
        for functions in self.name_damaged(parts, 200):
            self.assertEqual(sum(each["work"] for each in functions), len(self.code))
            work = {each["name"]: each["work"] for each in functions}
            # Nothing tells that an inlined function's range has grown over another function.
            has_grown = work.get("norm", 0) > sum(each.symbol == "ratio" for each in self.code)
            self.assertTrue(has_grown or {"dispatch", "cloned"} <= work.keys(), work)

    def test_without_section_headers_functions_are_still_told_apart(self):
        gemv = disassemble(self.library, "--disassemble=gemv")
        self.library.write_bytes(self.sound[: self.sections[".debug_info"].start])
        profile = self.name(self.library, gemv)
        self.assertEqual(work_by_name(profile), {f"libspecimen.so+{gemv[0].address:#x}": len(gemv)})
        self.assertRegex(profile["warnings"][0], "sections are damaged")


if __name__ == "__main__":
    unittest.main()
