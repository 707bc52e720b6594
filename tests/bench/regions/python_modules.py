"""Each layer's rate in bench_modules' table of a small transformer, over that layer's rate alone;
and over its rate in the same model by a plain timer, which shows what the table itself gets wrong.

Run it with a Python that has the package and PyTorch.
"""

import contextlib
import io
import time
import warnings

import gflops
import torch
from torch import nn

WIDTH, ROUNDS = 512, 2


class Attention(nn.Module):
    def forward(self, qkv):
        q, k, v = qkv.unflatten(-1, (3, 8, -1)).permute(2, 0, 3, 1, 4)
        return nn.functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH)
        self.attention, self.out = Attention(), nn.Linear(WIDTH, WIDTH)
        self.up, self.gelu = nn.Linear(WIDTH, 4 * WIDTH), nn.GELU()
        self.down = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x):
        x = x + self.out(self.attention(self.qkv(self.norm(x))))
        return x + self.down(self.gelu(self.up(x)))


def rate(result):
    return result.gflops + result.integer_gops


def times_in_model(model, x, layers):
    least = dict.fromkeys(layers, float("inf"))

    def timed(name, forward):
        def call(y):
            start = time.perf_counter()
            result = forward(y)
            least[name] = min(time.perf_counter() - start, least[name])
            return result

        return call

    for name, layer in layers.items():
        layer.forward = timed(name, layer.forward)
    deadline = time.perf_counter() + 0.5
    while time.perf_counter() < deadline:
        model(x)
    for layer in layers.values():
        del layer.forward
    return least


def compare(precision, model, x):
    layers, inputs = dict(model[1].named_children()), {}
    with contextlib.ExitStack() as hooks:
        for layer in layers.values():
            hooks.enter_context(layer.register_forward_pre_hook(inputs.__setitem__))
        model(x)
    inside, alone, timer = (dict.fromkeys(layers, 0) for _ in range(3))
    for _ in range(ROUNDS):
        table = gflops.bench_modules(model, x)
        seconds = times_in_model(model, x, layers)
        for name, layer in layers.items():
            row = table.forward[f"Sequential.1.{name}"]
            inside[name] = max(inside[name], rate(row))
            timer[name] = max(timer[name], rate(row) * row.seconds / seconds[name])
            with contextlib.redirect_stdout(io.StringIO()):
                alone[name] = max(alone[name], rate(gflops.bench(layer, *inputs[layer])))
    for way, rates in {"alone": alone, "timer": timer}.items():
        print(precision, way, *(f"{n} {inside[n] / rates[n]:.2f}" for n in layers), sep="  ")


warnings.simplefilter("ignore")
torch.set_grad_enabled(False)
model, x = nn.Sequential(Block(), Block()), torch.randn(2, 128, WIDTH)
print("Target: 0.85 to 1.15")
compare("f32 ", model, x)
compare("int8", torch.ao.quantization.quantize_dynamic(model, {nn.Linear}), x)
compare("bf16", model.bfloat16(), x.bfloat16())
