"""How much faster than real time `auv_survey` and `rov_mission` run on one core: python benchmarks/missions.py"""

import time
from statistics import median

from seablocks.runner import load

SEAS = 5


def main() -> None:
    print("diagram      x real time  completed")
    for name in ("auv_survey", "rov_mission"):
        diagram, speeds, completed = load(name), [], 0
        diagram.run()  # compiles it
        for seed in range(SEAS):
            began = time.process_time()
            report = diagram.run(seed=seed).report
            speeds.append(report["duration"] / (time.process_time() - began))
            completed += report["completed"] == 1
        print(f"{name:13}{median(speeds):11,.0f}{completed:6} of {SEAS}", flush=True)


if __name__ == "__main__":
    main()
