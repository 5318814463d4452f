"""How much faster than real time `rov_survey` runs on one core, with each pairing of estimator and controller."""

import time

from seablocks.runner import load
from seablocks.runner.locating import BUNDLED

REPEATS = 3


def choices(folder: str) -> list[str]:
    return sorted(file.stem for file in (BUNDLED / "parts" / folder).glob("*.yaml"))


def main() -> None:
    print("estimator     controller    x real time  progress  path error  with thruster 5 failed")
    for estimator in choices("estimators"):
        for controller in choices("controllers/bluerov2_heavy"):
            diagram = load("rov_survey", {"estimator": estimator, "controller": controller})
            sound, failed = diagram.run().report, diagram.run({"failed_thruster": 5}).report
            began = time.process_time()
            for _ in range(REPEATS):
                diagram.run()
            speed = REPEATS * diagram.time.stop / (time.process_time() - began)
            scores = "".join(f"{each['progress']:10.0%}{each['path_error']:10.2f} m" for each in (sound, failed))
            print(f"{estimator:14}{controller:14}{speed:11,.0f}{scores}", flush=True)


if __name__ == "__main__":
    main()
