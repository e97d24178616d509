import subprocess
import sys

import pytest

# What ACT-R 7.28 gives for the examples.
EXAMPLES = {
    "longer_line.py": "200 80 top 1.003 60 240 bottom 1.145 150 140 top 1.003",
    "high_or_low.py": "400 low 0.635 2000 high 0.585 1800 high 0.485 600 low 0.585",
}


def script(*words):
    command = [sys.executable, "-m", "workbench", "script", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_give_act_rs_results(name):
    lines = script(name, "--trust").stdout.splitlines()
    assert " ".join(lines[1:]).split() == EXAMPLES[name].split()


def test_a_script_needs_consent_and_never_gets_its_own_copy_of_the_interface(tmp_path):
    (tmp_path / "lib").mkdir()
    for copy in "actr.py", "lib/actr.py":
        (tmp_path / copy).write_text("# socket\ndef load_act_r_model(): ...\nraise SystemExit(9)")
    path = tmp_path / "task.py"
    path.write_text(
        "import sys, actr\nfrom lib import actr as same\nprint(sys.argv[1:], same is actr)\n"
        "def fail():\n    actr.mp_show_queue()"
    )
    refused = script(path)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "--trust" in refused.stderr
    done = script(
        path,
        "a",
        "--own",
        "--trust",
        "--call",
        "actr.mp_time_ms()",
        "--call",
        f"{path.stem}.fail()",
    )
    assert (done.returncode, done.stdout) == (1, "['a', '--own'] True\n0\n")
    assert done.stderr.startswith(f"{path}:5: error: actr.mp_show_queue is not available.")
