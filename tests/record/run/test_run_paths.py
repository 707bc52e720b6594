"""--call-paths through dispatchers and recursion, against the stacks that the program was given."""

import random
import re
from collections import Counter

from running import BUILT, RunTest, main, needs_tracer

CALLING, WITH_LIBRARY = (str(BUILT / name) for name in ("calling", "calling-with-library"))
WORD_STACK = r"^(play;)?(wandering;|moving;)?words;dispatch;([abc];dispatch;)*leaf$"


def without_repeats(word):
    """A run of calls that is repeated at once stands only once."""
    path = ""
    for call in "".join("d" + letter for letter in word):
        path = re.sub(r"(.+?)\1$", r"\1", path + call)
    return path.replace("d", "")


def free_of_repeats(length):
    """The gaps between the zeros of the Thue-Morse sequence never repeat."""
    zeros = [i for i in range(2 * length + 4) if i.bit_count() % 2 == 0]
    return "".join("abc"[zeros[i + 1] - zeros[i] - 1] for i in range(length))


@needs_tracer
class Paths(RunTest):
    options = ("--call-paths",)

    def stacks(self, *argv):
        """The flop by the functions between main and the leaf, and the warnings about them."""
        self.launch(*argv)
        found = Counter()
        for line in self.gflops("report", "-f", "folded-flop").stdout.splitlines():
            stack, flop = line.rsplit(" ", 1)
            if stack.endswith(";leaf"):
                found[stack.partition(";main;")[2]] += int(flop)
        return found, [text for text in self.result()["warnings"] if "all paths" in text]

    def expect_words(self, program, words, scene=("words",)):
        found, warnings = self.stacks(program, *scene, *words)
        handlers = Counter()
        for stack, flop in found.items():
            self.assertRegex(stack, WORD_STACK)
            handlers["".join(re.findall(r"\b[abc]\b", stack))] += flop
        self.assertEqual((handlers, warnings), (Counter(map(without_repeats, words)), []))

    def test_callers_between_two_visits_of_a_function_stay(self):
        self.expect_words(CALLING, ["ac", "ac", "ac", "bc", "abac", "abcab"])

    def test_random_stacks(self):
        chance = random.Random(1)
        words = ["".join(chance.choices("abc", k=chance.randrange(12))) for _ in range(300)]
        self.expect_words(CALLING, words)

    def test_paths_without_work_take_no_room_from_later_ones(self):
        self.expect_words(CALLING, ["abac", "abcab"], ("wandering", "20000"))

    def test_deep_recursion_is_one_path(self):
        found, warnings = self.stacks(CALLING, "words", "c" + "ab" * 25000)
        self.assertEqual((list(found.values()), warnings), ([1], []))
        self.assertEqual(re.findall(r"\b[abc]\b", *found), ["c", "a", "b"])

    def test_recursion_from_several_places_has_few_paths(self):
        found, warnings = self.stacks(CALLING, "tree", "11")
        self.assertEqual((found.total(), warnings), (4**11, []))

    def test_a_stack_too_deep_to_keep_is_told_of(self):
        found, warnings = self.stacks(CALLING, "words", free_of_repeats(3000))
        self.assertEqual(found.total(), 1)
        self.assertTrue(warnings)

    def test_a_return_address_that_is_moved_is_no_change_of_stacks(self):
        self.expect_words(CALLING, ["ab"], ("moving",))

    def test_a_change_of_stacks_is_told_of(self):
        found, warnings = self.stacks(CALLING, "switching", "a")
        self.assertTrue(warnings)
        self.assertIn(
            "switching;words;dispatch;a;dispatch;leaf", [s.removeprefix("play;") for s in found]
        )

    def test_the_library_changes_no_path(self):
        self.expect_words(WITH_LIBRARY, ["ac", "bc", "ac"])

    def test_a_focus_on_an_inlined_function_has_its_workers(self):
        self.launch(str(BUILT / "phases"), env={"OMP_WAIT_POLICY": "passive"})
        flop = {}
        for name in "main", "set_up", "solve":
            rows = self.result("--focus", name)["functions"]
            flop[name] = sum(row["flop"] for row in rows if row["name"] == "chain")
        each = 2 * 100_000 * (2 if flop["main"] > 3_000_000 else 1)  # one thread without OpenMP
        self.assertEqual(flop, {"main": 15 * each, "set_up": 3 * each, "solve": 12 * each})


if __name__ == "__main__":
    main()
