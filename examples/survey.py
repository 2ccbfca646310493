#!/usr/bin/env python3
"""Finds the strongest signal in each recording of a folder, with one Dask worker for each GPU."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from gnuradio import gocuda, gr

from common import cli, numpy_sink, sources, spectrum
from common.band import InputError

BINS, AVERAGE = 1024, 16


def strongest(path: Path, rate: float | None) -> tuple[bool, str]:
    """Runs on a worker. Returns whether the recording could be measured, and a line that says what was found."""
    faults = len(gocuda.errors())
    try:
        source, tb, peaks = sources.recording(path, rate=rate), gr.top_block("survey"), np.full(BINS, -np.inf)
        with cli.building():
            spectra = spectrum.connect(tb, source, BINS, AVERAGE)
        with numpy_sink.running(tb, spectra, (np.float32, BINS)) as chunks:
            for chunk in chunks:
                peaks = np.maximum(peaks, chunk.max(axis=0, initial=-np.inf))
    except (InputError, OSError) as error:
        return False, str(error)
    if problems := gocuda.errors()[faults:] or ([] if peaks.max() > -np.inf else ["too short for one spectrum"]):
        return False, f"{path}: {problems[0]}"
    where = source.band.label((int(peaks.argmax()) - BINS // 2) * source.band.rate / BINS)
    return True, f"{path.name}  {peaks.max():.1f} dBFS at {where}Hz  on {gocuda.stats()['device']}"


def select_device(device: str) -> None:
    os.environ["GOCUDA_DEVICE"] = device


@contextmanager
def local_client(devices: list[str]) -> Iterator[Client]:
    """Runs a worker for each device on this machine."""
    # Its workers are spawned, as they must be: gocuda does not survive a fork.
    cluster = LocalCluster(n_workers=len(devices), threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        for worker, device in zip(client.nthreads(), devices, strict=True):
            client.run(select_device, device, workers=[worker])
        yield client


def main() -> int:
    parser = cli.Parser(__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the recordings, which every worker must see at this path")
    add("-r", "--rate", type=cli.frequency, metavar="HZ", help="sample rate (default: each file's)")
    workers = parser.add_mutually_exclusive_group().add_argument
    workers("--devices", nargs="+", default=["auto"], help="start a worker here for each, such as cuda:0 cuda:1")
    workers("--scheduler", metavar="ADDRESS", help="use the workers of a running Dask cluster")
    args = parser.parse_args()
    files = sorted(filter(Path.is_file, args.folder.resolve().iterdir()))
    paths = [path for path in files if path.suffix.lower() != ".sigmf-data"]
    if not paths:
        raise InputError(f"{args.folder} has no files")

    logging.getLogger("distributed").propagate = False  # It has a handler of its own, which shows only warnings.
    failed = False
    with Client(args.scheduler) if args.scheduler else local_client(args.devices) as client:
        for future in client.map(strongest, paths, rate=args.rate):
            measured, line = future.result()
            print(line, file=sys.stdout if measured else sys.stderr)
            failed |= not measured
    return int(failed)


if __name__ == "__main__":
    sys.exit(cli.main("survey", main))
