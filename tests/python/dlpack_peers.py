"""Shares arrays with another library through DLPack.

AF_PATH=<prefix> dlpack_peers.py numpy|torch|cupy
"""

import ctypes
import importlib
import os
import sys
from ctypes import byref, c_char_p, c_double, c_void_p, py_object

DL_CPU, DL_CUDA = 1, 2
F64 = 2

library = ctypes.CDLL(f"{os.environ['AF_PATH']}/lib/libaf.so.3")
python = ctypes.pythonapi
python.PyCapsule_New.restype = py_object
python.PyCapsule_New.argtypes = [c_void_p, c_char_p, c_void_p]
python.PyCapsule_GetPointer.restype = c_void_p
python.PyCapsule_GetPointer.argtypes = [py_object, c_char_p]
python.PyCapsule_SetName.argtypes = [py_object, c_char_p]
FRESH, USED = b"dltensor", b"used_dltensor"


def call(name, *arguments):
    if getattr(library, name)(*arguments) != 0:
        message = c_char_p()
        library.af_get_last_error(byref(message), None)
        raise RuntimeError(message.value)


def result_of(name, *arguments):
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle


def total(array):
    real, imaginary = c_double(), c_double()
    call("af_sum_all", byref(real), byref(imaginary), array)
    return real.value


def take(tensor, on_gpu):
    options = {"stream": result_of("afcu_get_stream", 0).value} if on_gpu else {}
    capsule = tensor.__dlpack__(**options)
    array = result_of("anyfire_from_dlpack", c_void_p(python.PyCapsule_GetPointer(capsule, FRESH)))
    python.PyCapsule_SetName(capsule, USED)
    return array


class Offer:
    """An array, as from_dlpack wants it."""

    def __init__(self, array, on_gpu):
        self.array, self.on_gpu = array, on_gpu

    def __dlpack_device__(self):
        return (DL_CUDA if self.on_gpu else DL_CPU, 0)

    def __dlpack__(self, stream=None):
        tensor = result_of("anyfire_to_dlpack", self.array, c_void_p(stream))
        return python.PyCapsule_New(tensor, FRESH, None)


def check_sharing(peer, on_gpu, options):
    theirs = peer.arange(6, dtype=peer.float32, **options).reshape(2, 3)
    ours = take(theirs, on_gpu)
    theirs[1, 2] = 100
    assert total(ours) == 110

    doubled = result_of("af_add", ours, ours, False)
    back = peer.from_dlpack(Offer(doubled, on_gpu))
    call("af_release_array", doubled)
    call("af_release_array", ours)
    assert back.tolist() == [[0, 2, 4], [6, 8, 200]]


def check_views(peer, on_gpu, options):
    """Their memory need not be aligned for vectors, dense, or in column-major order."""
    whole = peer.arange(1 << 14, dtype=peer.float32, **options) % 101
    matrix = whole.reshape(128, 128)
    for view in (whole[1:], whole[3:4099], whole[::3], matrix, matrix.T, matrix[5:70, 1::2]):
        ours = take(view, on_gpu)
        doubled = result_of("af_add", ours, ours, False)
        assert total(ours) == float(view.sum())
        assert peer.from_dlpack(Offer(doubled, on_gpu)).tolist() == (2 * view).tolist()
        call("af_release_array", doubled)
        call("af_release_array", ours)


def check_stream_order(peer, options):
    """Each side queues far more work than it has done by the time the other begins to read."""
    count, rounds = 1 << 26, 200
    theirs = peer.zeros(count, dtype=peer.int32, **options)
    for _ in range(rounds):
        theirs += 1
    ours = take(theirs, True)
    assert total(result_of("af_cast", ours, F64)) == rounds * count

    growing = result_of("af_add", ours, ours, False)
    for _ in range(rounds):
        older, growing = growing, result_of("af_add", growing, ours, False)
        call("af_eval", growing)
        call("af_release_array", older)
    back = peer.from_dlpack(Offer(growing, True))
    assert int(back.min()) == int(back.max()) == rounds * (rounds + 2)


def main(name):
    on_gpu = name != "numpy"
    call("anyfire_set_backend", b"cuda" if on_gpu else b"cpu")
    peer = importlib.import_module(name)
    options = {"device": "cuda"} if name == "torch" else {}
    check_sharing(peer, on_gpu, options)
    check_views(peer, on_gpu, options)
    if on_gpu:
        stream = (
            peer.cuda.stream(peer.cuda.Stream())
            if name == "torch"
            else peer.cuda.Stream(non_blocking=True)
        )
        with stream:
            # The pauses of the first pass, as it compiles and allocates, could hide a missing wait.
            check_stream_order(peer, options)
            check_stream_order(peer, options)
    print(f"{name} {peer.__version__}: passed")


if __name__ == "__main__":
    main(sys.argv[1])
