"""The source keeps its layers: nothing includes or calls upwards, no folders use each other in a
circle, none grows too large, and no type name has two definitions. Usage: test_layers.py BUILD NM
"""

import graphlib
import itertools
import json
import os
import re
import subprocess
import sys
import unittest
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOP = ("instrument/", "lib/", "tools/")
MOST_FILES = 25
SOURCE_SUFFIXES = {".c", ".h", ".cpp", ".S", ".inc", ".js", ".py", ".f90"}

# What each layer uses directly. It may also use all that those may.
LAYERS = {
    "lib/base": [],
    "lib/model": ["lib/base", "instrument"],
    "lib/store": ["lib/model"],
    "lib/merge": ["lib/model"],
    "lib/derive": ["lib/model"],
    "lib/measure": ["lib/model"],
    "lib/text": ["lib/derive"],
    "lib/runtime": ["lib/store", "lib/measure", "lib/text"],
    "lib/bindings": ["lib/runtime"],
    "tools/record": ["lib/store", "lib/merge", "lib/measure"],
    "tools/formats": ["lib/store", "lib/text"],
    "tools/dashboard": ["tools/formats"],
    "tools/commands": ["tools/record", "tools/dashboard"],
    "instrument": [],
}
# A user's program in all but its place: it alone among the tools links libgflops.
PROBE = "tools/commands/doctor/probe.c"
# These hold no code of a layer: public headers, and what writes the manual and the packages' files.
NO_LAYER = ("lib/include/", "tools/manual/")
# The build takes one of these as part of the folder above, whose header it implements.
CPU_FAMILIES = {"x86_64", "aarch64", "generic"}
# A back end implements these, and the folders that call them declare them.
BACK_END = ("gflops_backend_", "gflops_arch_")

INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.M)
IMPORT = re.compile(r'^(?:import .*|\}) from "(\.[^"]+)";', re.M)
TYPE = re.compile(
    r"^ *(?:typedef |extern |static |const )*(?:struct|union|enum) (?:__attribute__\S+ )?(\w+) \{",
    re.M,
)
TYPEDEF = re.compile(r"^typedef [^;\n]*\{.*?^\} (\w+);", re.M | re.S)


def sources(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return sorted(str(path.relative_to(ROOT)) for path in paths if path.suffix in SOURCE_SUFFIXES)


def layer_of(file):
    return next((layer for layer in LAYERS if file.startswith(layer + "/")), None)


def layers_below(layer):
    return {layer}.union(*map(layers_below, LAYERS[layer]))


def folder_of(file):
    folder = Path(file).parent
    return str(folder.parent if folder.name in CPU_FAMILIES else folder)


def includes(files):
    """Yields (user, used, how), as calls does."""
    for file in files:
        text = (ROOT / file).read_text()
        for name in INCLUDE.findall(text):
            yield file, name if (ROOT / name).exists() else beside(file, name), "includes"
        for name in IMPORT.findall(text):
            yield file, beside(file, name), "imports"


def beside(file, name):
    return os.path.normpath(Path(file).parent / name)


def calls(build, nm):
    source_of = {}
    for command in json.loads((build / "compile_commands.json").read_text()):
        source = os.path.relpath((build / command["file"]).resolve(), ROOT)
        if layer_of(source) and command["output"].startswith(TOP):
            source_of[command["output"]] = source
    objects = [name for name in source_of if source_of[name] != PROBE]
    listing = subprocess.check_output([nm, "-AgP", *objects], cwd=build, text=True)
    definitions, uses = {}, []
    for name, symbol, kind in re.findall(r"^(.+): (gflops_\w+) (\w)", listing, re.M):
        if kind in "Uw":
            uses.append((source_of[name], symbol))
        elif not symbol.startswith(BACK_END):
            definitions[symbol] = source_of[name]
    return [
        (user, definitions[name], f"uses {name} of") for user, name in uses if name in definitions
    ]


def upward(uses):
    return [
        f"{user} {how} {used}"
        for user, used, how in uses
        if layer_of(user) and layer_of(used) not in layers_below(layer_of(user))
    ]


def circle(uses):
    """One use for each step of some circle between folders; none if there is no circle."""
    graph = defaultdict(dict)
    for user, used, how in uses:
        if folder_of(user) != folder_of(used):
            graph[folder_of(user)][folder_of(used)] = f"{user} {how} {used}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        folders = error.args[1]
        return [graph[user][used] for used, user in itertools.pairwise(folders)]
    return []


def oversized(files):
    sizes = Counter(os.path.dirname(file) for file in files)
    return {folder: size for folder, size in sizes.items() if size > MOST_FILES}


def may_meet(files):
    """Whether one build can have two of them."""
    families = [CPU_FAMILIES.intersection(Path(file).parts) for file in files]
    return any(a == b or not (a and b) for a, b in itertools.combinations(families, 2))


def redefined(texts):
    """The type names that several of the files define. Each CPU family may define its own."""
    places = defaultdict(set)
    for file, text in texts.items():
        for name in TYPE.findall(text) + TYPEDEF.findall(text):
            places[name].add(file)
    return {name: sorted(files) for name, files in places.items() if may_meet(files)}


class Source(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.files = [file for file in sources(*TOP) if not file.startswith(NO_LAYER)]
        cls.calls = calls(Path(sys.argv[1]), sys.argv[2])
        cls.uses = [*includes(cls.files), *cls.calls]

    def test_calls_are_seen(self):
        pairs = {(layer_of(user), layer_of(used)) for user, used, _ in self.calls}
        self.assertLessEqual({("lib/runtime", "lib/text"), ("tools/record", "lib/merge")}, pairs)

    def test_every_file_is_in_a_layer(self):
        self.assertEqual([file for file in self.files if not layer_of(file)], [])

    def test_nothing_uses_a_layer_that_is_not_below_it(self):
        self.assertEqual(upward(self.uses), [])

    def test_no_circle_between_folders(self):
        self.assertEqual(circle(self.uses), [])

    def test_no_folder_is_too_large(self):
        self.assertEqual(oversized(sources(*TOP, "tests")), {})

    def test_the_portable_tracer_names_no_back_end(self):
        def is_back_end(file):
            return bool(CPU_FAMILIES.intersection(Path(file).parts))

        portable = [
            u for u in self.uses if layer_of(u[0]) == "instrument" and not is_back_end(u[0])
        ]
        self.assertEqual([use for use in portable if is_back_end(use[1])], [])

    def test_each_type_name_has_one_definition(self):
        files = [f for f in sources("lib", "tools", "instrument") if f.endswith((".c", ".h"))]
        self.assertEqual(redefined({file: (ROOT / file).read_text() for file in files}), {})


class Checks(unittest.TestCase):
    def test_types(self):
        text = "typedef struct point {\n    int x;\n} point;\n"
        self.assertEqual(redefined({"a.h": text, "b.c": text}), {"point": ["a.h", "b.c"]})
        self.assertEqual(redefined({"a.h": text, "b.c": "struct point *p;\n"}), {})

    def test_upward_and_sideways(self):
        for user, used, faults in [
            ("lib/text/a.c", "lib/base/files/b.h", 0),
            ("lib/model/a.c", "lib/store/b.h", 1),
            ("lib/runtime/api/a.c", "lib/merge/b.h", 1),
        ]:
            self.assertEqual(len(upward([(user, used, "includes")])), faults, (user, used))

    def test_circle_through_a_subfolder(self):
        uses = [("a/x.c", "a/b/x.h", ""), ("a/b/x.c", "c/x.h", ""), ("c/x.c", "a/x.h", "")]
        self.assertEqual((len(circle(uses)), circle(uses[:2])), (3, []))

    def test_size(self):
        files = [f"a/{number}.c" for number in range(MOST_FILES + 1)]
        self.assertEqual((oversized(files), oversized(files[1:])), ({"a": MOST_FILES + 1}, {}))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
