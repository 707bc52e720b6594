"""bench_modules on real PyTorch models. A product of m by k and k by n is 2 m k n operations."""

import copy
import itertools
import threading
import unittest
import unittest.mock
import warnings

import gflops
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

gflops._modules._NANOSECONDS = 0  # nothing here depends on the times
TOKENS, WIDTH, HIDDEN = 128, 256, 512
SQUARE = 2 * TOKENS * WIDTH * WIDTH
WIDE = 2 * TOKENS * WIDTH * HIDDEN
ATTENTION = 2 * 2 * TOKENS * TOKENS * WIDTH


def linear():
    return nn.Linear(WIDTH, WIDTH, bias=False)


def tokens(**options):
    return torch.randn(1, TOKENS, WIDTH, **options)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.Linear(WIDTH, HIDDEN), nn.ReLU(inplace=True), nn.Linear(HIDDEN, WIDTH)
        )

    def forward(self, x):
        q, k, v = self.qkv(x).chunk(3, -1)
        x = x + self.out(torch.softmax(q @ k.mT / 16, -1) @ v)
        return {"both": (x + self.mlp(x), None)}


class Test(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(1)

    def tearDown(self):
        hooks = nn.modules.module
        self.assertEqual((hooks._global_forward_hooks, hooks._global_forward_pre_hooks), ({}, {}))
        self.assertIs(
            torch.autograd._engine_run_backward, torch.autograd.graph._engine_run_backward
        )

    def assert_work(self, rows, expected):
        """Biases, activations and the ends of a product's blocks add a little."""
        for name, flop in expected.items():
            self.assertTrue(0.99 * flop <= rows[name].flop <= 1.06 * flop, (name, rows[name], flop))
            self.assertEqual(rows[name].counts.incomplete, ())


class Transformer(Test):
    FORWARD = {
        "Block": 4 * SQUARE + ATTENTION + 2 * WIDE,
        "Block.qkv": 3 * SQUARE,
        "Block.out": SQUARE,
        "Block.mlp": 2 * WIDE,
        "Block.mlp.0": WIDE,
        "Block.mlp.2": WIDE,
    }

    def test_training(self):
        model, x = Block(), tokens(requires_grad=True)
        table = gflops.bench_modules(lambda: model(x)["both"][0].sum().backward())
        self.assert_work(table.forward, self.FORWARD)
        self.assert_work(table.backward, {name: 2 * flop for name, flop in self.FORWARD.items()})
        top = [row for row in table.records() if row["depth"] == 1]
        self.assertEqual(sum(row["flop"] for row in top), table.step.flop)
        for row in (table.step, table.backward["Block.qkv"]):
            self.assertAlmostEqual(row.gflops * row.seconds * 1e9 / row.flop, 1)
            self.assertGreater(row.peak_percent, 0)
        self.assertRegex(str(table), r"\nBlock\.mlp\.0 +Linear +forward +1 +3\d,\d{3},\d{3} ")

    def test_bfloat16(self):
        with torch.no_grad():
            table = gflops.bench_modules(Block().bfloat16(), tokens(dtype=torch.bfloat16))
        self.assert_work(table.forward, self.FORWARD)
        self.assertEqual(table.backward, {})

    def test_int8(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = torch.ao.quantization.quantize_dynamic(Block(), {nn.Linear})
            table = gflops.bench_modules(model, tokens())
        for name, operations in self.FORWARD.items():
            row, in_floats = table.forward[name], ATTENTION * (name == "Block")
            self.assertAlmostEqual(row.integer_ops / (operations - in_floats), 1, delta=0.06)
            self.assertLess(row.flop - in_floats, 0.03 * operations)
        self.assertIn("Integer ops", str(table))

    def test_the_fused_layer_stays_fused(self):
        layer = nn.TransformerEncoderLayer(WIDTH, 2, HIDDEN, batch_first=True).eval()
        x, results = tokens(), []
        with torch.no_grad():
            table = gflops.bench_modules(lambda: results.append(layer(x)))
        self.assertEqual(list(table.forward), ["TransformerEncoderLayer", "[outside modules]"])
        self.assert_work(table.forward, {"TransformerEncoderLayer": self.FORWARD["Block"]})
        self.assertTrue(all(torch.equal(results[0], each) for each in results))


class Attribution(Test):
    def test_two_models_of_one_class_and_a_module_that_is_made_anew(self):
        small, large = nn.Sequential(linear()), nn.Sequential(linear(), linear())
        x = tokens()
        table = gflops.bench_modules(lambda: nn.MSELoss()(small(x), large(x)).backward())
        self.assert_work(table.forward, {"Sequential": SQUARE, "Sequential #2": 2 * SQUARE})
        self.assert_work(table.backward, {"Sequential.0": SQUARE, "Sequential #2.1": 2 * SQUARE})
        self.assertGreater(table.forward["MSELoss"].seconds, 0)

    def test_a_shared_module(self):
        shared = linear()
        model = nn.Sequential(shared, shared, nn.Sequential(shared))
        table = gflops.bench_modules(model, tokens())
        self.assert_work(table.forward, {"Sequential.0": 2 * SQUARE, "Sequential.2.0": SQUARE})
        self.assertEqual(table.forward["Sequential.0"].calls, 2)

    def test_work_outside_modules_and_regions_around_them(self):
        layer, x = linear(), tokens(requires_grad=True)

        def step():
            with gflops.region("forward") as forward:
                y = layer(x) @ layer.weight @ layer.weight
            self.assertEqual(forward.counts.incomplete, ())
            torch.autograd.grad(y.sum(), x)

        table = gflops.bench_modules(step)
        for rows in (table.forward, table.backward):
            self.assert_work(rows, {"Linear": SQUARE, "[outside modules]": 2 * SQUARE})

    def test_a_checkpoint_is_recomputed_in_its_caller(self):
        class Saver(nn.Module):
            def __init__(self, reentrant):
                super().__init__()
                self.first, self.last, self.reentrant = linear(), linear(), reentrant

            def part(self, x):
                return self.last(self.first(x) @ self.first.weight).relu()

            def forward(self, x):
                return checkpoint(self.part, x, use_reentrant=self.reentrant)

        x = tokens(requires_grad=True)
        for reentrant in (False, True):
            table = gflops.bench_modules(lambda m: m(x).sum().backward(), Saver(reentrant))
            once = {"Saver": 3 * SQUARE, "Saver.first": SQUARE, "Saver.last": SQUARE}
            self.assert_work(table.forward, once)
            self.assert_work(table.backward, {name: 3 * flop for name, flop in once.items()})

    def test_a_gradient_inside_a_forward_pass_is_not_counted_twice(self):
        class Slope(nn.Sequential):
            def forward(self, x):
                return torch.autograd.grad(self[0](x).sum(), x)

        table = gflops.bench_modules(Slope(linear()), tokens(requires_grad=True))
        self.assert_work(table.forward, {"Slope": 2 * SQUARE, "Slope.0": SQUARE})
        self.assertEqual(list(table.backward), ["Slope.0"])

    def test_a_compiled_model_is_one_row(self):
        model = torch.compile(nn.Sequential(linear(), linear()), backend="eager", fullgraph=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            table = gflops.bench_modules(model, tokens())
        self.assert_work(table.forward, {"OptimizedModule": 2 * SQUARE})

    def test_work_that_varies_is_marked(self):
        layer, sizes = linear(), iter(range(1, 100))
        table = gflops.bench_modules(lambda: layer(torch.ones(8 * next(sizes), WIDTH)))
        self.assertEqual(table.forward["Linear"].counts.incomplete, ("varying",))

    def test_work_in_every_other_call_is_marked(self):
        for phase in (0, 1):
            layer, x, calls = linear(), tokens(), itertools.count(phase)

            def step(layer, x, calls):
                return layer(x) @ layer.weight if next(calls) % 2 else layer(x)

            table = gflops.bench_modules(step, layer, x, calls)
            self.assertEqual(table.step.counts.incomplete, ("varying",))
            self.assert_work(table.forward, {"Linear": SQUARE})

    def test_the_whole_step_is_timed_without_hooks(self):
        """The clock moves by 1 us in a step, and by 1 ms more if PyTorch has hooks to call."""
        layer, x, now = linear(), tokens(), [0]

        def step():
            now[0] += 1000 + 1_000_000 * bool(nn.modules.module._global_forward_hooks)
            layer(x)

        with unittest.mock.patch("time.perf_counter_ns", lambda: now[0]):
            self.assertEqual(gflops.bench_modules(step).step.seconds, 1e-6)

    def test_calls_that_were_never_timed_have_no_time(self):
        layer, x, calls = linear(), tokens(), itertools.count(1)
        table = gflops.bench_modules(lambda: [layer(x) for _ in range(next(calls))])
        for row in (table.step, table.forward["Linear"]):
            self.assertEqual((row.seconds, row.gflops, row.peak_percent), (None, None, None))

    def test_modules_on_other_threads_give_a_warning(self):
        def step(layer, x):
            thread = threading.Thread(target=layer, args=[x])
            thread.start()
            thread.join()

        with self.assertWarnsRegex(gflops.ProfileWarning, "other threads"):
            table = gflops.bench_modules(step, linear(), tokens())
        self.assertGreaterEqual(table.step.flop, SQUARE)


class Guest(Test):
    def test_training_gives_the_same_bits(self):
        def train(model):
            optimizer = torch.optim.Adam(model.parameters())
            steps = []

            def step():
                optimizer.zero_grad()
                y = checkpoint(model, nn.functional.dropout(tokens()), use_reentrant=False)
                y["both"][0].square().mean().backward()
                steps.append(optimizer.step())

            torch.manual_seed(2)
            return step, steps

        measured = Block()
        plain = copy.deepcopy(measured)
        step, steps = train(measured)
        gflops.bench_modules(step)
        step = train(plain)[0]
        for _ in steps:
            step()
        for ours, theirs in zip(measured.parameters(), plain.parameters(), strict=True):
            self.assertTrue(torch.equal(ours, theirs))

    def test_an_exception_passes_through(self):
        class Fails(nn.Module):
            def forward(self, left, error):
                if not left.pop():
                    raise error

        for error in (ValueError, KeyboardInterrupt):
            for calls in (1, 2):
                model, left = Fails(), [0] + [1] * calls
                self.assertRaises(error, gflops.bench_modules, model, left, error)
        self.assertEqual(gflops.count_ops(int).incomplete, ())

    def test_a_pytorch_that_lacks_a_private_name_is_refused(self):
        with unittest.mock.patch.dict(vars(torch.utils.checkpoint)) as names:
            del names["_CheckpointFrame"]
            with self.assertRaisesRegex(RuntimeError, "made for PyTorch 2.3 to .*_CheckpointFrame"):
                gflops.bench_modules(linear(), tokens())

    def test_names_stay_text(self):
        model = nn.Sequential()
        model.add_module("<img src=x>\x1b", linear())
        table = gflops.bench_modules(model, tokens())
        self.assertIn(">Sequential.&lt;img src=x&gt;\\x1b</td>", table._repr_html_())
        self.assertNotIn("\x1b", str(table))


if __name__ == "__main__":
    unittest.main()
