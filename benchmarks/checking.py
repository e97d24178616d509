"""Processor time for reading and checking model text: after a key, and as the text grows."""

import gc
import statistics
import time

from workbench.project import Project
from workbench.project.checking import text_diagnostics
from workbench.project.schema import ProjectSettings


def model(rules, chunks):
    facts = "\n".join(f'(f{i} isa fact key k{i % 997} word "w{i}" rank {i})' for i in range(chunks))
    productions = "\n".join(
        f"""(p step-{i}
   =goal> isa task state s{i} key =key
   ?retrieval> state free
 ==>
   =goal> state s{(i + 1) % rules}
   +retrieval> isa fact key =key)"""
        for i in range(rules)
    )
    return f"""(define-model large (sgp :esc t)
(chunk-type task state key) (chunk-type fact key word rank)
(add-dm {facts})
(goal-focus (state s0 key k1))
{productions})"""


def seconds(text):
    start = time.process_time()
    text_diagnostics(Project(ProjectSettings(model=text)))
    return time.process_time() - start


def main():
    gc.disable()  # As in the window.
    text = model(500, 20)
    print(f"500 rules, first check       {seconds(text) * 1000:6.0f} ms")
    new = '(p new =goal> state s1 ==> =goal> state s2 +manual> cmd press-key key "j")'
    typed = (text.replace("(p step-0", f"{new[:n]}\n(p step-0") for n in range(1, len(new) + 1))
    times = [seconds(each) * 1000 for each in typed]
    print(
        f"500 rules, after a key       {statistics.median(times):6.0f} ms (worst {max(times):.0f})"
    )
    for chunks in (25_000, 50_000, 100_000):
        seconds(f"; {chunks}")  # Another text, or the last one's chunks would be remembered.
        print(f"{chunks:7,} chunks               {seconds(text := model(10, chunks)):6.2f} s")
    print(f"The last, after a key        {seconds(f' {text}'):6.2f} s")


if __name__ == "__main__":
    main()
