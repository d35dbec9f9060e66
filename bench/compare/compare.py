#!/usr/bin/env python3
"""Time AnyFire beside whichever peers are installed; print a table and draw a chart."""

from __future__ import annotations

import argparse
import importlib.util
import json
import math
import statistics
import subprocess
import sys
from pathlib import Path

#: Microseconds a call, by library and then workload.
Times = dict[str, dict[str, float]]

OURS = "AnyFire"
PEERS = {
    "gpu": ["cupy", "torch", "jax", "torch.compile"],
    "cpu": ["numpy", "torch", "jax", "torch.compile"],
}


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(anyfire: str, device: str, workloads: list[str]) -> Times:
    backend, sizes = ("cuda", "large") if device == "gpu" else ("cpu", "medium")
    command = [anyfire, "bench", "--json", "--device", backend, "--sizes", sizes, *workloads]
    rows = json.loads(output_of(command))["workloads"]
    times = {OURS: {row["name"]: row["results"][0]["microseconds"] for row in rows}}
    timer = [sys.executable, str(Path(__file__).with_name("time_peer.py"))]
    for peer in PEERS[device]:
        if importlib.util.find_spec(peer.split(".")[0]):
            print(f"timing {peer}", file=sys.stderr)
            times[peer] = json.loads(output_of([*timer, peer, device, *workloads]))
    return times


def speedups(times: Times, peers: list[str]) -> dict[str, float]:
    """Our speed over that of the best of `peers`, for each workload that they all have."""
    return {
        name: min(times[peer][name] for peer in peers) / ours
        for name, ours in times[OURS].items()
        if all(name in times[peer] for peer in peers)
    }


def print_table(times: Times, peers: list[str]) -> None:
    def print_row(cells: list[str]) -> None:
        print("| " + " | ".join(cells) + " |")

    def microseconds(value: float) -> str:
        return f"{value:,.1f}" if value < 100 else f"{value:,.0f}"

    print_row(["Workload", *times, "Speed-up over the best"])
    print_row(["---"] + ["--:"] * (len(times) + 1))
    best = speedups(times, peers)
    for name, speedup in best.items():
        print_row([name, *(microseconds(of[name]) for of in times.values()), f"{speedup:.2f}x"])
    for label, left_out in (("Geometric mean", None), ("Without sru", "sru")):
        means = [
            statistics.geometric_mean(ratio for name, ratio in ratios.items() if name != left_out)
            for ratios in [*(speedups(times, [peer]) for peer in peers), best]
        ]
        print_row([label, "", *(f"{mean:.2f}x" for mean in means)])


def chart(best: dict[str, float], title: str) -> str:
    """An SVG with a bar for each workload, on a log scale from 1x."""
    row_height, top, axis, doubling = 20, 36, 230, 62
    height = top + row_height * len(best) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="20" font-weight="bold">{title}</text>',
    ]
    for row, (name, speedup) in enumerate(sorted(best.items(), key=lambda item: -item[1])):
        y = top + row * row_height
        length = math.log2(speedup) * doubling
        colour = "#d9480f" if speedup >= 1 else "#868e96"
        parts += [
            f'<text x="10" y="{y + 12}">{name}</text>',
            f'<rect x="{axis + min(length, 0):.1f}" y="{y}" width="{abs(length):.1f}" '
            f'height="15" fill="{colour}"/>',
            f'<text x="{axis + max(length, 0) + 6:.1f}" y="{y + 12}">{speedup:.2f}x</text>',
        ]
    parts.append(f'<path d="M{axis} {top - 4}V{height - 8}" stroke="black"/>')
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=list(PEERS))
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--anyfire", default="build/bin/anyfire", help="the program to run")
    parser.add_argument("--chart", type=Path, help="write an SVG here")
    arguments = parser.parse_args()

    times = measure(arguments.anyfire, arguments.device, arguments.workloads)
    peers = [name for name in times if name != OURS]
    if not peers:
        sys.exit(f"none of {', '.join(PEERS[arguments.device])} is installed")
    print_table(times, peers)
    if arguments.chart:
        title = f"Speed over the fastest of {', '.join(peers)} ({arguments.device.upper()})"
        arguments.chart.write_text(chart(speedups(times, peers), title), encoding="utf-8")


if __name__ == "__main__":
    main()
