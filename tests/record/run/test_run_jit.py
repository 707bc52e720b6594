"""Generated code, from a small runtime that uses GDB's JIT interface or a jitdump."""

import os
import resource
import shutil
import subprocess
import unittest

from running import BUILT, IS_X86, RunTest, main, needs_tracer

REGISTERING = str(BUILT / "registering")
VARIABLES = ["ENABLE_GDBLISTENER", "DNNL_JIT_PROFILE", "JITDUMPDIR"]
SOURCE = """double {name}(long n)
{{
    double x = 0;
    for (long i = 0; i < n; i++)
        __asm__ volatile("{body}" : "+x"(x));
    return x;
}}
"""
ADDITION = "addsd %0, %0;" if IS_X86 else "fadd %d0, %d0, %d0;"
# It writes on both sides of the limit, and waits for the second byte to be dropped.
GROWING = """set -e  # as python would
mkdir -p $JITDUMPDIR/.debug/jit/dnnl && cd $JITDUMPDIR/.debug/jit/dnnl
truncate -s $(((256 << 20) - 1)) new && printf ab >> new && mv new jit-1.dump
for try in $(seq 100); do
    [ "$(tail -c 2 jit-1.dump | tr '\\0' 0)" != a0 ] || exit 0
    sleep 0.2
done
exit 1
"""


@needs_tracer
@unittest.skipUnless(shutil.which("cc"), "no C compiler is installed")
class Names(RunTest):
    def objects(self, **additions):
        for name, count in additions.items():
            self.write(f"{name}.c", SOURCE.format(name=name, body=ADDITION * count))
            subprocess.run(["cc", "-O1", "-g", "-c", f"{name}.c"], cwd=self.folder, check=True)
        return [f"{name}.o" for name in additions]

    def flop_by_name(self, report):
        return {each["name"]: each["flop"] for each in report["functions"] if each["flop"]}

    def test_objects_that_are_freed_keep_their_names_lines_and_loops(self):
        for where in ({}, {"IN_CHILD": "1"}):
            report = self.profile(REGISTERING, "gdb", *self.objects(one=1, two=2), env=where)
            self.assertEqual(self.flop_by_name(report), {"one": 1000, "two": 2000})
            two = self.function(report, "two")
            self.assertEqual((two["file"], two["line"]), (f"{self.folder.resolve()}/two.c", 1))
            self.assertEqual(
                [(x["line"], x["flop"]) for x in two["lines"] if x["flop"]], [(5, 2000)]
            )
            self.assertEqual([loop["flop"] for loop in two["loops"]], [2000])
            self.assertRegex(" ".join(report["warnings"]), "made for debuggers are damaged")

    def test_a_jitdump_is_found_by_its_mapping(self):
        for where in ({}, {"IN_CHILD": "1"}):
            report = self.profile(REGISTERING, "jitdump", *self.objects(one=1, two=2), env=where)
            self.assertEqual(self.flop_by_name(report), {"one.o": 1000, "two.o": 2000})
            self.assertEqual([x["flop"] for x in self.function(report, "two.o")["loops"]], [2000])

    def test_no_function_gets_the_work_of_another_at_its_address(self):
        for way in ("gdb", "jitdump"):
            report = self.profile(REGISTERING, way, *self.objects(a=1, b=1), env={"REUSE": "1"})
            self.assertEqual(self.flop_by_name(report), {"[jit]": 2000})
            self.assertRegex(" ".join(report["warnings"]), "one function after another")

    def test_a_jitdump_that_we_asked_for_is_removed(self):
        (self.folder / "tmp").mkdir()
        script = self.write(
            "job",
            "#!/bin/sh\n# as python would\nexport JITDUMPDIR=$JITDUMPDIR/.debug/jit\n"
            "mkdir -p $JITDUMPDIR\n"
            f"exec {REGISTERING} jitdump {self.objects(one=1)[0]}\n",
        )
        report = self.profile(script, env={"TMPDIR": str(self.folder / "tmp")})
        self.assertEqual(self.flop_by_name(report)["one.o"], 1000)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])


@needs_tracer
class Variables(RunTest):
    def seen(self, *words, **options):
        lines = self.launch("-q", "env", *words, **options).stdout.splitlines()
        found = dict(line.split("=", 1) for line in lines if line.split("=")[0] in VARIABLES)
        return {name: value for name, value in found.items() if "/gflops-" not in value}

    def test_only_a_program_that_may_need_them_gets_them(self):
        self.assertEqual(self.seen("A=/julia/python3/solver"), {})
        self.assertEqual(self.seen("A=x.jl"), {"ENABLE_GDBLISTENER": "1"})
        self.assertEqual(self.seen("A=python3"), {"DNNL_JIT_PROFILE": "4"})

    def test_a_launchers_program_is_looked_into(self):
        self.write("suite", "#!/bin/sh\n# as python would\nexec env\n")
        path = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        self.assertEqual(self.seen("suite", env=path), {"DNNL_JIT_PROFILE": "4"})

    @unittest.skipUnless(shutil.which("cc"), "no C compiler is installed")
    def test_a_compiled_program_goes_by_its_libraries(self):
        self.write(
            "main.c", 'int system(const char *); int main(void) { return system("env #.jl"); }'
        )
        for words in (
            ["-shared", "-fPIC", "-o", "libdnnl.so"],
            ["-Wl,--no-as-needed,-rpath=.", "-L.", "-ldnnl"],
        ):
            subprocess.run(["cc", "main.c", *words], cwd=self.folder, check=True)
        self.assertEqual(self.seen("./a.out"), {"DNNL_JIT_PROFILE": "4"})

    def test_a_jitdump_that_we_asked_for_cannot_fill_the_disk(self):
        for options in ([], ["--no-trace"]):
            self.launch("-q", *options, "sh", "-c", GROWING)

    def test_the_users_settings_stay(self):
        for name in VARIABLES:
            word = "A=julia" if name == "ENABLE_GDBLISTENER" else "A=python"
            self.assertEqual(self.seen(word, env={name: "0"}), {name: "0"})
        self.assertEqual(self.seen("A=python", env={"ONEDNN_JIT_PROFILE": "2"}), {})

    def test_no_file_is_asked_for_that_could_pass_the_limit(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 30, 1 << 30))

        self.assertEqual(self.seen("A=python", preexec_fn=limit), {})


if __name__ == "__main__":
    main()
