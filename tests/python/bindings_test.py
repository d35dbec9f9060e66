"""The bindings from PyPI, unchanged, on the library under AF_PATH. Run one class at a time."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path
from textwrap import dedent


def run(script, backend="cpu"):
    """A new process, since a binding loads its library on import. It sees no CUDA device."""
    variables = {**os.environ, "ANYFIRE_BACKEND": backend, "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-c", f"import arrayfire as af\n{dedent(script)}"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


class Binding(unittest.TestCase):
    def output_of(self, script):
        result = run(script)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_has_reason(self, words):
        self.assertRegex(words, r"cuda is unavailable \([a-z-]+\): .+")


class Arrayfire(Binding):
    def test_agrees_with_numpy(self):
        self.output_of("""
            import numpy as np
            from numpy.testing import assert_allclose, assert_array_equal

            host = np.random.default_rng(1).normal(size=(30, 30))
            a = af.to_array(host)
            assert_allclose(af.sum(af.exp(a) * 2, 1).to_ndarray(), (np.exp(host) * 2).sum(1))
            assert_allclose(af.matmul(a, a.T).to_ndarray(), host @ host.T)
            assert_allclose(af.inverse(a).to_ndarray(), np.linalg.inv(host))
            assert_allclose(af.fft(a).to_ndarray(), np.fft.fft(host, axis=0))
            assert_array_equal(af.sort(a).to_ndarray(), np.sort(host, axis=0))

            a[a < 0] = 0
            a[2:9:3, -1] = 7
            host[host < 0] = 0
            host[2:9:3, -1] = 7
            assert_array_equal(a.to_ndarray(), host)
        """)

    def test_runs_the_samples_in_the_docs(self):
        page = Path(__file__).parents[2] / "docs/python.md"
        samples = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        self.assertTrue(samples)
        for sample in samples:
            self.output_of(sample)

    def test_failed_set_backend_raises_the_reason_and_changes_nothing(self):
        output = self.output_of("""
            try:
                af.set_backend("cuda")
            except RuntimeError as error:
                print(error)
            print(af.get_active_backend(), af.sum(af.range(10)))
        """)
        self.assert_has_reason(output)
        self.assertTrue(output.endswith("cpu 45.0\n"), output)

    def test_refused_variable_shows_its_reason_once_at_import(self):
        result = run("", backend="cuda")
        self.assertNotEqual(result.returncode, 0)
        self.assert_has_reason(result.stderr)
        self.assertEqual(result.stderr.count("cuda is unavailable"), 1, result.stderr)


class ArrayfirePy(Binding):
    def test_computes(self):
        output = self.output_of("""
            a = af.Array([1.0, 2.0, 3.0])
            print((a * a + 1).to_list(), af.sum(a))
        """)
        self.assertEqual(output, "[2.0, 5.0, 10.0] 6.0\n")

    def test_refused_variable_raises_its_reason_at_the_first_array(self):
        result = run("af.randu((3,))", backend="cuda")
        self.assert_has_reason(result.stderr.partition("RuntimeError")[2])


if __name__ == "__main__":
    unittest.main()
