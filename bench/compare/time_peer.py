#!/usr/bin/env python3
"""Time the workloads of `anyfire bench` on one peer, and print microseconds a call as JSON.

The peers are row-major, so each shape here is the reverse of AnyFire's.
"""

from __future__ import annotations

import argparse
import json
import statistics
import time
from typing import Any

import numpy as np
from peer_libraries import Array, Function, NumpyLike, load

Shape = tuple[int, ...]


class Workloads:
    def __init__(self, peer: NumpyLike, large: bool) -> None:
        self.peer = peer
        self.xp = peer.xp
        self.elements = 1 << (26 if large else 24)
        side = 8192 if large else 4096
        bodies = 16384 if large else 4096
        points = 1 << (20 if large else 16)
        lanes = 32768 if large else 8192
        line = (self.elements,)
        rows = (self.elements // 4096, 4096)
        self.table: dict[str, tuple[Function, list[Shape]]] = {
            "tiny": (lambda a, b, c: a * b + c, [(1000,)] * 3),
            "triad": (lambda a, b, c: a * b + c, [line] * 3),
            "black_scholes": (self.black_scholes, [line] * 3),
            "pi": (self.pi, []),
            "distance": (lambda a, b: ((a - b) * (a - b)).sum(), [line] * 2),
            "softmax": (self.softmax, [rows]),
            "standardize": (self.standardize, [rows]),
            "heat": (lambda a: a + 0.1 * (self.neighbours(a) - 4 * a), [(side, side)]),
            "nearest": (self.nearest, [(16, points), (16, 64)]),
            "nbody": (self.nbody, [(bodies,)] * 3),
            "cg_step": (self.cg_step, [(256, 256)] * 3),
            "sru": (self.sru, [(512, lanes), (512, lanes), (lanes,)]),
            "scan": (lambda a: self.xp.cumsum(a, 0), [line]),
            "sort": (peer.sort, [line]),
            "select": (lambda a: a[a > 0.5], [line]),
            "histogram": (peer.histogram, [line]),
            "transpose": (lambda a: peer.dense(a.T), [(side, side)]),
        }

    def inputs(self, name: str) -> list[Any]:
        if name == "pi":
            return [1, 2]
        low = np.float32(0.5 if name == "black_scholes" else 0)
        generator = np.random.default_rng(1)
        return [
            self.peer.to_device(generator.random(shape, dtype=np.float32) + low)
            for shape in self.table[name][1]
        ]

    def neighbours(self, a: Array) -> Array:
        roll = self.xp.roll
        return roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, -1, 1)

    def black_scholes(self, spot: Array, strike: Array, years: Array) -> Any:
        def normal(x: Array) -> Array:
            return 0.5 + 0.5 * self.peer.erf(x * 0.70710678)

        rate, volatility = 0.02, 0.3
        drift = (rate + 0.5 * volatility * volatility) * years
        d1 = (self.xp.log(spot / strike) + drift) / (volatility * self.xp.sqrt(years))
        d2 = d1 - volatility * self.xp.sqrt(years)
        discounted = strike * self.xp.exp(-rate * years)
        call = spot * normal(d1) - discounted * normal(d2)
        return call, discounted * normal(-d2) - spot * normal(-d1)

    def pi(self, first_key: Any, second_key: Any) -> Array:
        x = self.peer.random(first_key, self.elements)
        y = self.peer.random(second_key, self.elements)
        return (x * x + y * y < 1).sum()

    def softmax(self, x: Array) -> Array:
        e = self.xp.exp(x - self.peer.max(x, 1))
        return e / self.peer.sum(e, 1)

    def standardize(self, x: Array) -> Array:
        d = x - self.peer.sum(x, 0) / x.shape[0]
        return d / self.xp.sqrt(self.peer.sum(d * d, 0) / x.shape[0])

    def nearest(self, points: Array, centres: Array) -> Array:
        d = points[:, None, :] - centres[:, :, None]
        return (d * d).sum(0).argmin(0)

    def nbody(self, x: Array, y: Array, z: Array) -> Any:
        dx, dy, dz = (v[:, None] - v[None, :] for v in (x, y, z))
        r2 = dx * dx + dy * dy + dz * dz + 0.01
        w = 1 / (r2 * self.xp.sqrt(r2))
        return (dx * w).sum(1), (dy * w).sum(1), (dz * w).sum(1)

    def cg_step(self, x: Array, r: Array, p: Array) -> Any:
        q = 4.1 * p - self.neighbours(p)
        rr = (r * r).sum()
        alpha = rr / (p * q).sum()
        following = r - alpha * q
        return x + alpha * p, following, following + ((following * following).sum() / rr) * p

    def sru(self, xs: Array, gates: Array, weight: Array) -> Array:
        def step(state: Array, x: Array, gate: Array) -> Array:
            f = 1 / (1 + self.xp.exp(-(gate + weight * state)))
            return f * state + (1 - f) * x

        return self.peer.recur(step, weight * 0, xs, gates)


def microseconds_per_call(peer: NumpyLike, function: Function, inputs: list[Any]) -> float:
    def seconds_per_call(calls: int) -> float:
        start = time.perf_counter()
        result = None
        for _ in range(calls):
            result = function(*inputs)
        peer.wait(result)
        return (time.perf_counter() - start) / calls

    seconds_per_call(1)
    calls = max(1, min(1000, int(0.03 / seconds_per_call(1))))
    return statistics.median(seconds_per_call(calls) for _ in range(5)) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["numpy", "cupy", "torch", "torch.compile", "jax"])
    parser.add_argument("device", choices=["gpu", "cpu"])
    parser.add_argument("workloads", nargs="*")
    arguments = parser.parse_args()

    on_gpu = arguments.device == "gpu"
    peer = load(arguments.peer, on_gpu)
    workloads = Workloads(peer, large=on_gpu)
    times = {}
    for name, (function, _) in workloads.table.items():
        if not arguments.workloads or name in arguments.workloads:
            compiled = function if name in peer.not_compiled else peer.compile(function)
            times[name] = microseconds_per_call(peer, compiled, workloads.inputs(name))
    print(json.dumps(times))


if __name__ == "__main__":
    main()
