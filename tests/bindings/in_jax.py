"""JAX returns before its work is done. count_ops, bench and the magics wait for it."""

import contextlib
import io
import unittest

import gflops
import jax
import jax.numpy as jnp
from IPython.core.interactiveshell import InteractiveShell

N = 512
product = jax.jit(jnp.matmul)
a = jnp.ones((N, N))
product(a, a).block_until_ready()


class Waiting(unittest.TestCase):
    def assert_products(self, counts, products):
        self.assertAlmostEqual(counts.flop / (2 * N**3), products, delta=0.02 * products)
        self.assertEqual(counts.incomplete, ())

    def test_a_pytree_is_awaited_and_the_arguments_are_not_counted(self):
        def both(x):
            return {"one": product(x, x), "more": [None, "text", (product(x, a),)]}

        counts = gflops.count_ops(both, product(a, a))
        self.assert_products(counts, 2)
        self.assertEqual(counts.value["one"][0, 0], N**3)

    def test_a_compiled_lambda(self):
        square = jax.jit(lambda x: x @ x)
        square(a).block_until_ready()
        self.assert_products(gflops.count_ops(square, a), 1)
        self.assertIn("lambda at in_jax.py", str(gflops.records()))

    def test_a_benchmark(self):
        last = [a]

        def step():
            self.assertTrue(last[0].is_ready())
            last[0] = product(a, a)
            return last

        with contextlib.redirect_stdout(io.StringIO()):
            self.assert_products(gflops.bench(step).counts, 1)

    def test_results_that_are_no_pytrees(self):
        cycle = []
        cycle.append(cycle)
        for value in (cycle, {1: 2, "a": 3}):
            self.assertIs(gflops.count_ops(lambda x: x, value).value, value)

    def test_the_magics(self):
        shell = InteractiveShell.instance(user_ns={"product": product, "a": a})
        gflops.load_ipython_extension(shell)
        self.assert_products(shell.run_line_magic("gflops", "-o b = product(a, a)").counts, 1)


if __name__ == "__main__":
    unittest.main()
