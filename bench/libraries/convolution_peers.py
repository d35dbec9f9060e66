"""Times PyTorch and CuPy on the convolve2 cases of libraries_cuda_bench, in microseconds."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import cupy
import torch
from cupyx.scipy import ndimage

SIDE = 4096
CALLS = 10
ROUNDS = 5


def microseconds(call: Callable[[], object]) -> float:
    """The median time of one call, after a warm-up in which cuDNN picks its best algorithm."""
    call()
    times = []
    for _ in range(ROUNDS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / CALLS * 1e6)
    return statistics.median(times)


def main() -> None:
    torch.backends.cudnn.benchmark = True
    image = torch.rand(1, 1, SIDE, SIDE, device="cuda")
    print("filter  PyTorch     CuPy")
    for taps in range(3, 16, 2):
        weights = torch.rand(1, 1, taps, taps, device="cuda")
        in_torch = partial(torch.nn.functional.conv2d, image, weights, padding="same")
        in_cupy = partial(
            ndimage.convolve,
            cupy.from_dlpack(image[0, 0]),
            cupy.from_dlpack(weights[0, 0]),
            mode="constant",
        )
        print(f"{taps:6} {microseconds(in_torch):8.0f} {microseconds(in_cupy):8.0f}")


if __name__ == "__main__":
    main()
