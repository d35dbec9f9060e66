"""Shares arrays with another library through DLPack: dlpack_peers.py LIBAF numpy|torch|cupy."""

import ctypes
import importlib
import sys
from ctypes import byref, c_char_p, c_double, c_int, c_void_p, py_object

ABSENT = 77
DL_CPU, DL_CUDA = 1, 2

library = ctypes.CDLL(sys.argv[1])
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


def check_stream_order(peer, options):
    """Each side queues far more work than it has done by the time the other begins to read."""
    count, rounds = 1 << 26, 200
    theirs = peer.zeros(count, dtype=peer.int32, **options)
    for _ in range(rounds):
        theirs += 1
    ours = take(theirs, True)
    assert total(result_of("af_cast", ours, c_int(2))) == rounds * count

    growing = result_of("af_add", ours, ours, False)
    for _ in range(rounds):
        older, growing = growing, result_of("af_add", growing, ours, False)
        call("af_eval", growing)
        call("af_release_array", older)
    back = peer.from_dlpack(Offer(growing, True))
    assert int(back.min()) == int(back.max()) == rounds * (rounds + 2)


def main(name):
    on_gpu = name != "numpy"
    if library.anyfire_set_backend(b"cuda" if on_gpu else b"cpu") != 0:
        return ABSENT if on_gpu else 1
    try:
        peer = importlib.import_module(name)
    except ImportError:
        return ABSENT
    options = {"device": "cuda"} if name == "torch" else {}
    check_sharing(peer, on_gpu, options)
    if name == "torch":
        with peer.cuda.stream(peer.cuda.Stream()):
            check_stream_order(peer, options)
    elif name == "cupy":
        with peer.cuda.Stream(non_blocking=True):
            check_stream_order(peer, options)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[2]))
