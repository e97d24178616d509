"""Generated benchmark models. `python benchmarks/large_models.py NAME [SIZE]` prints one."""

import sys


def many_rules(n=500, parameters=""):
    """A ring of n rules, two per goal state; exactly one matches on each cycle."""
    states = n // 2
    yield f"(define-model many-rules (sgp :v nil :esc t {parameters})"
    yield "(chunk-type ring state side token)"
    yield "(define-chunks heads tails " + " ".join(f"s{i}" for i in range(states)) + ")"
    yield "(goal-focus (isa ring state s0 side heads token 1))"
    for i in range(states):
        for side, other in (("heads", "tails"), ("tails", "heads")):
            then = other if i == states - 1 else side
            yield (
                f"(p r{i}-{side} =goal> state s{i} side {side} token =t"
                f" ==> =goal> state s{(i + 1) % states} side {then} token =t)"
            )
    yield ")"


def _facts(n, parameters):
    yield f"(define-model facts (sgp :v nil :seed (1 0) :esc t :rt -10 :lf 0.1 {parameters})"
    yield "(chunk-type fact who where next)"
    yield "(chunk-type probe phase who where)"
    people = max(100, n // 100)
    yield "(define-chunks ask wait " + " ".join(f"a{i} b{i}" for i in range(people)) + ")"
    yield "(add-dm"
    for i in range(n):
        who, where = i % people, i // people % 100
        yield f" (f{i} isa fact who a{who} where b{where} next b{(7 * where + who + 1) % 100})"
    yield ")"
    yield "(set-all-base-levels 5 -1000)"
    yield "(set-similarities " + " ".join(f"(a{i} a{(i + 1) % 100} -0.3)" for i in range(100)) + ")"
    yield "(goal-focus (isa probe phase ask who a0 where b0))"
    yield "(p ask =goal> phase ask who =a where =b"
    yield " ==> =goal> phase wait +retrieval> who =a where =b)"
    yield "(p take =goal> phase wait =retrieval> who =a next =b"
    yield " ==> =goal> phase ask who =a where =b)"
    yield "(p miss =goal> phase wait ?retrieval> buffer failure ==> =goal> phase ask)"
    yield ")"


def big_memory(n=10_000):
    """n facts, all of them candidates in every retrieval because of partial matching."""
    return _facts(n, ":bll 0.5 :mas 8 :ga 1 :mp 2 :ans 0.3")


def exact_memory(n=10_000):
    """n facts, of which one matches each request."""
    return _facts(n, ":bll 0.5 :mas 8 :ga 1 :ans 0.3")


def rivals(n=50, parameters=""):
    """n rules that all match on every cycle."""
    yield f"(define-model rivals (sgp :v nil :seed (1 0) :esc t {parameters})"
    yield "(chunk-type job last mood) (goal-focus (last 0 mood 1))"
    for i in range(n):
        yield f"(p r{i} =goal> mood =m - last {i} ==> =goal> last {i}) (spp r{i} :u {i % 7})"
    yield "(spp r6 :reward 5))"


def noisy_rivals(n=50):
    """The same with utility noise and utility learning."""
    return rivals(n, ":egs 0.5 :ul t :er t")


def many_buffers(n=8):
    """A note is handed round a ring of n goal-like buffers, and cleared into memory each time."""
    for i in range(n):
        yield (
            f"(define-module g{i} (g{i}) nil :query goal-style-query"
            " :request goal-style-request :buffer-mod goal-style-mod-request)"
        )
    yield "(define-model many-buffers (sgp :v nil :esc t) (chunk-type note at word)"
    yield "(set-buffer-chunk 'g0 '(at 0 word 1))"
    for i in range(n):
        others = " ".join(f"?g{j}> buffer empty" for j in range(n) if j != i)
        yield f"(p r{i} =g{i}> word =w {others} ==> +g{(i + 1) % n}> at {i} word =w)"
    yield ")"


def growing_memory(_=0):
    """Each cycle stores a new episode and then recalls a similar one, with exact base levels."""
    yield """(define-model diary
(sgp :v nil :seed (1 0) :esc t :bll 0.5 :ol nil :ans 0.3 :rt -20 :lf 0.01 :imaginal-delay 0.05)
(chunk-type job phase n) (chunk-type episode topic serial)
(define-chunks note store recall) (goal-focus (phase note n 0))
(p note =goal> phase note n =n ?retrieval> state free
 ==> !bind! =m (+ =n 1) !bind! =t (mod =n 20) =goal> phase store n =m +imaginal> topic =t serial =n)
(p store =goal> phase store =imaginal> topic =t ==> =goal> phase recall +retrieval> topic =t)
(p recall =goal> phase recall =retrieval> ==> =goal> phase note))"""


def compiling(n=40):
    """A walk round a ring of n facts, with production compilation on."""
    yield "(define-model walk (sgp :v nil :seed (1 0) :esc t :epl t :ul t :egs 0.4 :iu 2 :lf 0.05)"
    yield "(chunk-type link from to) (chunk-type job phase at) (define-chunks ask wait rest)"
    yield "(add-dm " + " ".join(f"(l{i} from {i} to {(i + 1) % n})" for i in range(n)) + ")"
    yield """(goal-focus (phase ask at 0))
(p ask =goal> phase ask at =a ==> =goal> phase wait +retrieval> from =a)
(p take =goal> phase wait =retrieval> to =b ==> =goal> phase rest at =b)
(p rest =goal> phase rest !eval! t ==> =goal> phase ask) (spp rest :reward 2))"""


def text(generator, *size):
    return "\n".join(["(clear-all)", *generator(*size)])


if __name__ == "__main__":
    print(text(globals()[sys.argv[1]], *map(int, sys.argv[2:])))
