"""Large corpora: python benchmarks/scale.py audio | table | dag | kills"""

import contextlib
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import soundfile
from common import data, run, spc_files, workspace

FEATURES = "results/big/work/features/egemaps.npz"


def audio(folder):
    """The first tenth of each of the SPC's clips, and then all ten tenths."""
    meta = pd.read_csv(data() / "spc/Metadata/Metadata.csv", index_col=0)
    scores = pd.read_csv(data() / "spc/Personality_Scores/Score_001.csv", index_col=0)[
        "Extraversion"
    ]
    rows = []
    for tenth in range(10):
        for file in spc_files():
            samples, rate = soundfile.read(file)
            path = folder / f"{tenth}_{file.name}"
            soundfile.write(path, np.array_split(samples, 10)[tenth], rate)
            rows.append((path, meta["Speaker_ID"][file.stem], scores[file.stem]))
    for count in (640, 6400):
        pd.DataFrame(rows[:count], columns=["file", "speaker", "t"]).to_csv(
            folder / f"{count}.csv", index=False
        )
        dataset = {
            "recordings": f"../{count}.csv",
            "traits": ["t"],
            "preprocess": {"speech": False},
        }
        config = {"datasets": {"big": dataset}, "features": ["egemaps"]}
        print(f"{count} clips, audio and features: {run(folder / str(count), config, FEATURES)}")
    for path, *_ in rows[::100]:
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples[::-1], rate)
    print(f"After changing 1% of them: {run(folder / '6400', config, FEATURES)}")
    print(f"The rest of the run, for one trait: {run(folder / '6400', config)}")


def table(folder):
    rng, clips = np.random.default_rng(0), pd.RangeIndex(100_000, name="clip")
    x = pd.DataFrame(rng.normal(size=(len(clips), 88)).astype("f4"), clips).add_prefix("x")
    x.reset_index().to_parquet(folder / "x.parquet")
    pd.DataFrame({"speaker": clips // 10, "t": rng.normal(x["x0"] + x["x1"])}, clips).to_csv(
        folder / "t.csv"
    )
    dataset = {"recordings": "t.csv", "traits": ["t"], "feature_tables": {"x": "x.parquet"}}
    cost = run(folder, {"datasets": {"big": dataset}, "models": ["ridge"]})
    print(f"ridge on 100,000 clips: {cost}")


def dag(folder):
    files = [f"{number // 20}_{number}.wav" for number in range(100_000)]
    (folder / "audio").mkdir()
    for file in files:
        (folder / "audio" / file).touch()
    config = {"datasets": {"big": {"path": "audio", "pattern": "{speaker}_{n}.wav"}}}
    big, demo = run(folder, config, "-n"), run(folder / "demo", {}, "-n")
    print(
        f"DAG for 100,000 recordings: {big.wall:.1f} s, {big.wall / demo.wall:.1f} times the demo's"
    )


def kills(folder):
    demo = {
        "reader": "demo",
        "speakers": 24,
        "traits": ["extraversion", "openness"],
        "anomaly": None,
    }
    config = {"datasets": {"demo": demo}, "features": ["egemaps"]}
    target = "results/demo/scores.csv"
    run(folder / "whole", config, target)
    run(folder / "killed", config, "-n")
    killed, rng = 0, np.random.default_rng(0)
    for _ in range(10):
        command = [sys.executable, "-m", "voxtraits", "run", target, "--cores", "2", "-p"]
        process = subprocess.Popen(
            command, cwd=folder / "killed", start_new_session=True, stderr=subprocess.PIPE
        )
        next((line for line in process.stderr if line.startswith(b"Execute")), None)
        time.sleep(rng.uniform(0, 4))
        killed += process.poll() is None
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    run(folder / "killed", config, target)
    same = (folder / "killed" / target).read_text() == (folder / "whole" / target).read_text()
    print(f"Killed {killed} times. The scores are {'identical' if same else 'DIFFERENT'}.")


{"audio": audio, "table": table, "dag": dag, "kills": kills}[sys.argv[1]](workspace(sys.argv[1]))
