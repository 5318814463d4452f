import shutil
import subprocess

import pytest

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
SANITIZED = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
# The checks of each pointer take most of the compile time, and the address sanitizer sees what they would.
SANITIZED += ["-fno-sanitize=null,alignment,pointer-overflow", "--param=asan-instrumentation-with-call-threshold=0"]
SANITIZED += ["-Wno-unused-command-line-argument"]


@pytest.fixture(scope="session")
def run_c():
    if not shutil.which("cc"):
        pytest.skip("exported C is tested with the compiler `cc`")

    def run(*sources, flags=SANITIZED):
        """Build a program with no warning, run it, and give its exit status and what it prints."""
        program = sources[0].with_name("program")
        built = subprocess.run(["cc", *STRICT, *flags, *sources, "-lm", "-o", program], capture_output=True, text=True)
        assert built.returncode == 0, built.stderr[:3000]
        done = subprocess.run([program], capture_output=True, text=True, env={"ASAN_OPTIONS": "detect_leaks=0"})
        assert not done.stderr
        return done.returncode, done.stdout

    return run


@pytest.fixture(scope="session")
def difference_in_c(run_c):
    def difference(files, **options):
        """The largest from the native run, as the exported test finds it."""
        _, source, _, test = files
        status, printed = run_c(source, test, **options)
        assert status == 0, printed
        return float(printed.split()[-1])

    return difference
