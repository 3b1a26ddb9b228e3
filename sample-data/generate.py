#!/usr/bin/env python3
"""Writes the sample files beside this script. The events are made up, from fixed seeds."""

import datetime as dt
import random
from pathlib import Path

HERE = Path(__file__).resolve().parent
START = dt.datetime(2017, 1, 12)


def write(folder, hour, count, lags, weights):
    rng = random.Random(f"{folder}/{hour}")
    collected = START + dt.timedelta(hours=hour)
    lines = []
    for lag in rng.choices(lags, weights, k=count):
        time = collected + dt.timedelta(hours=-lag, milliseconds=rng.randrange(3_600_000))
        kind = rng.choice(["PLAY-START", "PLAY-STOP", "BUFFER"])
        stamp = time.isoformat(timespec="milliseconds")
        lines.append(f"device-{rng.randrange(40):02}\t{kind}\t{stamp}Z\t{rng.randrange(3_600_000)}\t{rng.randrange(60_000)}\n")
    (HERE / folder).mkdir(exist_ok=True)
    (HERE / folder / f"{collected:%Y%m%d%H}-00001.txt").write_text("".join(lines))


for hour in range(3):
    write("landing", hour, 200, (1, 2, 3), (70, 20, 10))
write("correction", 1, 180, (1, 2), (75, 25))
