"""The reference workload as exported C, beside hand-written C, both built with the same flags."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import HERE, build_c, in_turns, printed

from seablocks.runner import load

MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "rov_pid.h"

rov_pid_outputs track[2001]; /* every tenth position, as the hand-written program keeps it */

int main(int argc, char **argv) {
  int runs = atoi(argv[argc - 1]);
  static rov_pid_state state;
  rov_pid_inputs in = {0};
  rov_pid_outputs out;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int run = 0; run < runs; run++) {
    rov_pid_init(&state, NULL);
    for (int tick = 0; tick <= 20000; tick++) {
      if (rov_pid_step(&state, &in, &out)) return 1;
      if (tick % 10 == 0) track[tick / 10] = out;
    }
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  double seconds = end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec);
  printf("%.9f %.9f %.9f %.9f\\n", seconds / runs, out.position[0], out.position[1], out.position[2]);
}
"""

with TemporaryDirectory() as name:
    folder = Path(name)
    _, source, *_ = load(HERE / "rov_pid.yaml").export(folder, test_seconds=0)
    (folder / "main.c").write_text(MAIN)
    exported, by_hand = folder / "exported", build_c(folder)
    subprocess.run(["cc", "-O3", "-march=native", source, folder / "main.c", "-lm", "-o", exported], check=True)
    np.testing.assert_allclose(printed(exported, 1)[1:], printed(by_hand, 1)[1:], atol=1e-6, rtol=0)
    ours, theirs = in_turns([lambda: printed(exported, 50)[0], lambda: printed(by_hand, 50)[0]], 9)

print(f"exported C      {ours * 1e3:8.2f} ms")
print(f"hand-written C  {theirs * 1e3:8.2f} ms   the export takes {ours / theirs:.2f} times as long")
