"""What differs between the array libraries that AnyFire is compared with."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

Array = Any
Function = Callable[..., Any]


class NumpyLike:
    """NumPy and CuPy; the others override what they spell differently."""

    #: Workloads that the library's compiler cannot take, and which so run eagerly.
    not_compiled: tuple[str, ...] = ()

    def __init__(self, module: str, special: str) -> None:
        self.xp: Any = importlib.import_module(module)
        self.erf: Function = importlib.import_module(special).erf
        self._generator: Any = None

    def compile(self, function: Function) -> Function:
        return function

    def to_device(self, array: Array) -> Array:
        return self.xp.asarray(array)

    def wait(self, _result: Any) -> None:
        if hasattr(self.xp, "cuda"):
            self.xp.cuda.Device().synchronize()

    def random(self, _key: Any, count: int) -> Array:
        if self._generator is None:
            self._generator = self.xp.random.default_rng(1)
        return self._generator.random(count, dtype=self.xp.float32)

    def max(self, array: Array, axis: int) -> Array:
        return self.xp.max(array, axis=axis, keepdims=True)

    def sum(self, array: Array, axis: int) -> Array:
        return self.xp.sum(array, axis=axis, keepdims=True)

    def sort(self, array: Array) -> Array:
        return self.xp.sort(array)

    def dense(self, array: Array) -> Array:
        return self.xp.ascontiguousarray(array)

    def histogram(self, array: Array) -> Array:
        return self.xp.histogram(array, 256, (0, 1))[0]

    def recur(self, step: Function, state: Array, xs: Array, gates: Array) -> Array:
        states = []
        for index in range(xs.shape[0]):
            state = step(state, xs[index], gates[index])
            states.append(state)
        return self.xp.stack(states)


class Torch(NumpyLike):
    def __init__(self, on_gpu: bool, compiled: bool) -> None:
        super().__init__("torch", "torch")
        self._device = "cuda" if on_gpu else "cpu"
        self._compiled = compiled
        self.not_compiled = ("select", "sru")

    def compile(self, function: Function) -> Function:
        compiled: Function = (
            self.xp.compile(function, dynamic=False) if self._compiled else function
        )
        return compiled

    def to_device(self, array: Array) -> Array:
        return self.xp.from_numpy(array).to(self._device)

    def wait(self, _result: Any) -> None:
        if self._device == "cuda":
            self.xp.cuda.synchronize()

    def random(self, _key: Any, count: int) -> Array:
        return self.xp.rand(count, device=self._device)

    def max(self, array: Array, axis: int) -> Array:
        return self.xp.amax(array, axis, keepdim=True)

    def sum(self, array: Array, axis: int) -> Array:
        return self.xp.sum(array, axis, keepdim=True)

    def sort(self, array: Array) -> Array:
        return self.xp.sort(array)[0]

    def dense(self, array: Array) -> Array:
        return array.contiguous()

    def histogram(self, array: Array) -> Array:
        return self.xp.histc(array, 256, 0, 1)


class Jax(NumpyLike):
    not_compiled = ("select",)

    def __init__(self, on_gpu: bool) -> None:
        self._jax: Any = importlib.import_module("jax")
        self._jax.config.update("jax_platforms", "cuda" if on_gpu else "cpu")
        super().__init__("jax.numpy", "jax.scipy.special")

    def compile(self, function: Function) -> Function:
        compiled: Function = self._jax.jit(function)
        return compiled

    def wait(self, result: Any) -> None:
        self._jax.block_until_ready(result)

    def random(self, key: Any, count: int) -> Array:
        return self._jax.random.uniform(self._jax.random.key(key), (count,))

    def dense(self, array: Array) -> Array:
        return array

    def recur(self, step: Function, state: Array, xs: Array, gates: Array) -> Array:
        def carry_and_output(previous: Array, slices: Any) -> tuple[Array, Array]:
            following = step(previous, *slices)
            return following, following

        return self._jax.lax.scan(carry_and_output, state, (xs, gates))[1]


def load(name: str, on_gpu: bool) -> NumpyLike:
    if name == "jax":
        return Jax(on_gpu)
    if name in ("torch", "torch.compile"):
        return Torch(on_gpu, compiled=name == "torch.compile")
    if name == "cupy":
        return NumpyLike("cupy", "cupyx.scipy.special")
    return NumpyLike("numpy", "scipy.special")
