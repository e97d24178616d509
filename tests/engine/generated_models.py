"""Makes random models that use every module, with noise and with fractional parameters.

`python tests/engine/generated_models.py SEED` prints one, with its screens, as ACT-R can load it.
"""

import sys
from random import Random

from workbench.exchange.lisp_export import exported
from workbench.project import Project
from workbench.project.schema import ProjectSettings

SECONDS = 2.5
STEPS = 3
VALUES = ["x", "y", "z", "k0", "k1", "1", "2", "2.5", '"ab"', '"AB"', ":key", "t"]
WORDS = ["a", "dog", "cat", "elephant", "two words", "x2", "no_one", "7"]
KEYS = ['"j"', "f", '"A"', "space", "7", '"p"', "return", '","', "z"]
STATES = ["state free", "state busy", "- state busy", "state error", "- state error"]
CONTENTS = ["buffer empty", "buffer full", "buffer failure", "buffer requested"]
STAGES = ["preparation free", "processor free", "execution busy", "modality free"]
QUERIES = {
    "retrieval": [*STATES, *CONTENTS, "recently-retrieved t", "recently-retrieved nil"],
    "imaginal": [*STATES, *CONTENTS],
    "blending": [*STATES, *CONTENTS],
    "temporal": CONTENTS,
    "visual-location": [*STATES, *CONTENTS, "buffer unrequested", "attended nil", "attended new"],
    "visual": [*STATES, *CONTENTS, *STAGES, "scene-change t", "buffer unrequested"],
    "manual": [*STATES[:3], *STAGES, "last-command press-key"],
    "vocal": [*STATES[:3], *STAGES],
    "aural-location": [*STATES, *CONTENTS, "buffer unrequested", "attended nil", "finished t"],
    "aural": [*STATES, *CONTENTS, *STAGES],
}
READ_SLOTS = {
    "retrieval": "a",
    "imaginal": "a",
    "blending": "n",
    "temporal": "ticks",
    "visual-location": "screen-x",
    "visual": "value",
    "aural-location": "onset",
    "aural": "content",
}
MODULES = [
    ["retrieval"],
    ["retrieval"],
    ["imaginal"],
    ["blending"],
    ["temporal"],
    ["visual-location", "visual"],
    ["visual-location", "visual", "manual"],
    ["manual"],
    ["vocal"],
    ["aural-location", "aural"],
]
# By buffer: each parameter with its bounds, or with the values to choose from.
PARAMETERS = {
    "goal": {
        "er": ["t"],
        "egs": (0.05, 2),
        "ul": ["t"],
        "alpha": (0.01, 0.9),
        "iu": (-1, 3),
        "ut": (-3, 0),
        "dat": (0.02, 0.08),
        "randomize-time": ["t", "2", "5"],
        "vpft": ["t"],
        "do-not-harvest": [
            "imaginal",
            "visual",
            "retrieval",
            "visual-location",
            "(:remove temporal)",
        ],
        "do-not-query": ["imaginal", "manual", "visual", "vocal", "(:remove retrieval)"],
        "md": (-2, -0.2),
        "ms": (0, 0.4),
        "ignore-buffers": ["(goal)", "(imaginal visual)"],
        "lhst": ["nil"],
        "rhst": ["nil"],
    },
    "retrieval": {
        "le": (0.2, 1.5),
        "blc": (-1, 2),
        "ans": (0.05, 0.8),
        "pas": (0.05, 0.5),
        "mp": (0.2, 3),
        "mas": (1, 5),
        "ga": (0.2, 2),
        "imaginal-activation": (0, 2),
        "retrieval-activation": (0, 1),
        "nsji": ["t", "nil"],
        "declarative-num-finsts": ["1", "2", "9"],
        "declarative-finst-span": (0.1, 1),
    },
    "imaginal": {"imaginal-delay": (0.01, 0.3), "vidt": ["t"]},
    "blending": {"tmp": (0.2, 2), "ans": (0.05, 0.8), "mp": (0.2, 3), "blc": (-1, 2)},
    "temporal": {
        "time-master-start-increment": (0.01, 0.05),
        "time-mult": (1.02, 1.4),
        "time-noise": (0.006, 0.05),
        "record-ticks": ["nil"],
    },
    "visual": {
        "visual-attention-latency": (0.02, 0.15),
        "visual-num-finsts": ["1", "2", "6"],
        "visual-finst-span": (0.2, 1.5),
        "visual-onset-span": (0.1, 0.8),
        "visual-movement-tolerance": (0.1, 3),
        "auto-attend": ["t"],
        "delete-visicon-chunks": ["nil"],
        "unstuff-visual-location": ["nil", "0.2345"],
        "overstuff-visual-location": ["t"],
        "viewing-distance": (10, 30),
        "pixels-per-inch": (60, 120),
    },
    "manual": {
        "motor-feature-prep-time": (0.005, 0.07),
        "motor-initiation-time": (0.01, 0.08),
        "motor-burst-time": (0.02, 0.08),
        "key-closure-time": (0.002, 0.02),
        "peck-fitts-coeff": (0.04, 0.15),
        "min-fitts-time": (0.03, 0.15),
        "cursor-fitts-coeff": (0.05, 0.15),
        "default-target-width": (0.5, 2),
        "cursor-noise": ["t"],
        "incremental-mouse-moves": ["t", "0.0333"],
    },
    "vocal": {
        "syllable-rate": (0.05, 0.25),
        "char-per-syllable": ["2", "4"],
        "subvocalize-detect-delay": (0.05, 0.4),
    },
    "aural": {
        "tone-detect-delay": (0.01, 0.1),
        "tone-recode-delay": (0.05, 0.3),
        "digit-detect-delay": (0.05, 0.4),
        "digit-recode-delay": (0.05, 0.5),
        "digit-duration": (0.1, 0.7),
        "sound-decay-time": (0.2, 2),
        "unstuff-aural-location": ["t", "0.2345"],
        "overstuff-aural-location": ["t"],
    },
}

# These are said to change nothing.
IGNORED = """:use-tree t|:stable-loc-names nil|:sact t|:sblt t
|:cmdt nil|:style-warnings nil|:show-focus t|:bold-inc 1 :bold-exp 6""".split("|")
# A late :ol ends ACT-R's run with an error. The others, set late, change the cursor's depth there.
ALWAYS_FIRST = ("ol", "viewing-distance", "pixels-per-inch")
MAY_BE_0 = "lf dat imaginal-delay le visual-attention-latency motor-burst-time mp ga".split()


class Writer(Random):
    def chance(self, share):
        return self.random() < share

    def number(self, low, high):
        """Some fall on half a millisecond, and coarse ones make events coincide."""
        value = self.uniform(low, high)
        step = self.choice([0.05, 0.01, 0.001, 0.0005, 0.0005, 0.0001, 0.000001])
        return f"{round(value / step) * step or value:.6f}".rstrip("0") + "0"

    def some(self, items, share):
        return [item for item in items if self.chance(share)]

    def slots(self, values, share, modifiers=("",)):
        return " ".join(
            f"{self.choice(modifiers)}{slot} {self.choice([*values, 'nil'])}"
            for slot in self.some("abc", share)
        )

    def project(self, seed):
        groups = self.sample(MODULES, self.choice([1, 2, 2, 3, 3, 4]))
        self.buffers = list(dict.fromkeys(buffer for group in groups for buffer in group))
        self.values = self.sample(VALUES, 4)
        self.has_mouse = {"manual", "visual"} <= set(self.buffers) and self.chance(0.5)
        self.compiles = self.chance(0.2)
        # A loop that joins with itself would double its output each time, past any limit.
        self.joins_loops = self.compiles and self.chance(0.5)
        self.given = given = self.parameters()
        rules = self.randint(STEPS + 3, STEPS + 9)
        share = 0.3 * self.chance(0.2)
        late = [
            f":{name} {given[name]}" for name in self.some(given, share) if name not in ALWAYS_FIRST
        ]
        early = [pair for name in given if (pair := f":{name} {given[name]}") not in late]
        forms = [
            f"(sgp :seed ({seed + 1} 0) {' '.join([*early, *self.some(IGNORED, 0.05)])})",
            "(chunk-type item a b c n step pointer) (chunk-type (special (:include item)) (c x))",
            "(define-chunks x y z a b)",
            *self.memory(given),
            *self.devices(),
            f"(goal-focus (step 0 pointer a {self.slots(self.values, 0.6)}))",
            *map(self.rule, range(rules)),
            *(self.rule_parameters(number, given) for number in range(STEPS, rules)),
        ]
        if late:  # Some parameters reach only what is defined after them.
            forms.insert(self.randint(3, len(forms)), f"(sgp {' '.join(late)})")
        model = "(define-model generated\n" + "\n".join(filter(None, forms)) + ")\n"
        tasks = {"screens": self.task()} if "visual" in self.buffers else {}
        return Project(ProjectSettings(model=model, tasks=tasks))

    def parameters(self):
        given = {"esc": "t", "trace-detail": self.choice(["high", "high", "medium", "low"])}
        given |= {"lf": self.number(0.02, 0.3), "rt": self.number(-3, 0)}
        for buffer in ("goal", *self.buffers):
            for name, values in self.some(PARAMETERS.get(buffer, {}).items(), 0.3):
                is_range = isinstance(values, tuple)
                given[name] = self.number(*values) if is_range else self.choice(values)
        for name in self.some(MAY_BE_0, 0.01):
            given[name] = self.choice(["0", "0.0004", "1/8"]) if name != "dat" else "1/80"
        if self.chance(0.04):
            del given["esc"]
        if self.chance(0.5):
            given |= {"bll": self.number(0.1, 0.9), "ol": self.choice(["t", "nil", "1", "3"])}
        if self.compiles:
            given |= {"epl": "t", "nu": self.number(0, 3), "tt": self.number(0.05, 1)}
        if self.chance(0.08):
            given["ppm"] = self.number(0.2, 2)
        return given | ({"needs-mouse": "t"} if self.has_mouse else {})

    def memory(self, given):
        count = self.choice([3, 6, 6, 30])
        chunks = (
            f"(k{n} isa {self.choice(['item', 'item', 'special'])} n {self.randint(1, 9)}"
            f" {self.slots(self.values, 0.8)})"
            for n in range(count)
        )
        yield f"(add-dm {' '.join(chunks)})"
        yield f"(set-similarities (x y {self.number(-0.9, 0)}) (k0 z {self.number(-0.9, 0)}))"
        if "mas" in given and self.chance(0.3):
            yield f"(add-sji (x k1 {self.number(-1, 2)}))"
        for name in self.some(["k0", "k1", "k2"], 0.4):
            uses = self.choice([str(self.randint(1, 9)), self.number(1, 9)])
            created = f":creation-time {self.number(-90, -10)}"
            times = sorted((self.number(-9, -0.1) for _ in range(self.randint(1, 4))), key=float)
            ways = [f"(set-base-levels ({name} {uses} {self.number(-90, -1)}))"]
            if "bll" not in given:
                ways = [f"(set-base-levels ({name} {self.number(-1, 2)}))"]
            elif given["ol"] == "t":
                ways.append(f"(sdp {name} {created} :reference-count {uses})")
            else:
                count = self.choice(["", f":reference-count {uses}"]) * (given["ol"] != "nil")
                listed = f":reference-list ({' '.join(reversed(times))})"
                ways.append(f"(sdp {name} {created} {count} {listed})")
            yield self.choice(ways)
        if self.chance(0.1):
            yield f"(sdp k1 :permanent-noise {self.number(-1, 1)})"
        if self.chance(0.1):
            yield f"(set-all-base-levels {self.number(1, 3)} {self.number(-20, -1)})"
        for buffer in self.some(["imaginal", "retrieval"], 0.15):
            yield f"(set-buffer-chunk '{buffer} 'k{self.randint(0, 2)})"

    def devices(self):
        if "manual" in self.buffers and "visual" not in self.buffers:
            yield """(install-device '("motor" "keyboard"))"""
        if self.has_mouse and self.chance(0.7):
            yield "(start-hand-at-mouse)"
        if self.has_mouse and self.chance(0.3):
            yield f"(set-cursor-position {self.randint(0, 400)} {self.randint(0, 300)})"
        if "visual" in self.buffers and self.chance(0.2):
            yield "(attend-visual-coordinates 111 106)"
        if "visual" in self.buffers and self.chance(0.15):
            yield f"(set-visloc-default {self.choice(['screen-x highest', ':attended nil'])})"
        if "aural" in self.buffers and self.chance(0.15):
            yield f"(set-audloc-default {self.choice(['onset highest', 'location external'])})"
        for _ in range(self.randint(1, 4) * ("aural" in self.buffers)):
            tone = f"tone-sound {self.choice([440, 1000, 2000])} {self.number(0.05, 0.8)}"
            sound = self.choice([tone, "digit-sound 4", f'word-sound "{self.choice(WORDS)}"'])
            yield f"(new-{sound} {self.number(0, 1.5)})"

    def task(self):
        def item():
            x, y = self.choice([100, 100, 130, 300]), self.choice([100, 100, 200])
            return {"text": self.choice(WORDS), "x": x, "y": y, "color": self.choice(colors)}

        colors = ["black", "black", "red"]
        screens = [{"also": [item() for _ in range(self.randint(0, 3))]} for _ in range(5)]
        if "manual" in self.buffers and self.chance(0.5):
            return {"screens": screens, "advance": "any-key", "timeout": 0}
        return {"screens": screens, "advance": "time", "timeout": self.randint(20, 160) / 200}

    def rule(self, number):
        """The first rules always move the goal on, so that the model keeps running."""
        conditions, values, actions = [f"=goal> step {number % STEPS}"], self.values[:], []
        if number >= STEPS and self.chance(0.3):
            tests = ["b =in-goal", "- b nil", f"- c {values[0]}", "isa special - c y", "a nil"]
            tests += ["b =in-goal"] * 3 + [f"a {values[0]}", "a =in-goal - b =in-goal", "> a 1"]
            test = self.choice([*tests, "pointer =slot =slot =in-goal", "a =in-goal c =in-goal"])
            conditions[0] = f"=goal> {test} step {number % STEPS}"
            values += ["=in-goal"] * ("=" in test)
        read = []
        for buffer in self.buffers if number >= STEPS else ():
            if buffer == "retrieval" and "visual" in self.buffers and self.chance(0.25):
                read.append("remembered")
                conditions.append("=retrieval> kind text - screen-x nil")
            elif buffer in READ_SLOTS and self.chance(1 / (1 + len(self.buffers) / 2)):
                read.append(buffer)
                tests = self.slots(self.values, 0.1, ("", "- ")) * (READ_SLOTS[buffer] == "a")
                conditions.append(f"={buffer}> {READ_SLOTS[buffer]} =in-{buffer} {tests}")
                values += [f"=in-{buffer}"] * 2 + [f"={buffer}"] * self.chance(0.2)
            elif self.chance(0.2):
                conditions.append(f"?{buffer}> {self.choice(QUERIES[buffer])}")
        if number >= STEPS and self.chance(0.08):
            draw = self.choice(["!eval! (< (act-r-random 10) 8)", "!bind! =r (act-r-random 9)"])
            conditions.insert(self.choice([0, len(conditions)]), draw)
        if self.chance(0.08):
            made = self.choice(["(act-r-random 3)", "(act-r-noise 0.5)", "'fresh", "(mp-time)"])
            actions.append(f"!{self.choice(['', 'safe-'])}bind! =made {made}")
            values.append("=made")
        following = f"step {(number + 1) % STEPS} {self.slots(values, 0.3)}"
        if "=slot" in conditions[0] + conditions[-1] and self.chance(0.5):
            following = f"step {(number + 1) % STEPS} =slot {self.choice(values)} pointer b"
        actions.append(f"{self.choice('=====*+@')}goal> {following}")
        for buffer in self.buffers:
            if self.chance(0.35) and (request := self.request(buffer, values, read)):
                actions.append(f"+{buffer}> {request}")
            elif buffer in read and self.chance(0.3):
                changes = self.slots(values, 0.4) * (READ_SLOTS[buffer] == "a")
                if buffer == "visual-location" and self.chance(0.3):
                    changes = self.choice(["screen-x =in-visual-location", "screen-y 106"])
                mark = self.choice("=*") if buffer == "imaginal" and changes else "="
                actions.append(f"{mark}{buffer}> {changes}")
            elif self.chance(0.04):
                actions.append(f"-{buffer}>")
            elif READ_SLOTS.get(buffer) == "a" and self.chance(0.1):
                chunk = self.choice(["k0", "k1", "=goal", *(f"={b}" for b in read if b in QUERIES)])
                marks = "+@=" if buffer in read else "+@"
                actions.append(f"{self.choice(marks)}{buffer}> {chunk}")
        if self.compiles and not self.joins_loops and number % STEPS == 0:
            actions.append("!eval! t")
        if not self.joins_loops and self.chance(0.4):
            actions.append(f"!output! (seen {' '.join(values[len(self.values) :])})")
        if self.chance(0.05):
            actions.append(f"!eval! (trigger-reward {self.number(-2, 5)})")
        if self.chance(0.04):
            actions.append(f"!eval! {self.change()}")
        return f"(p r{number} {' '.join(conditions)} ==> {' '.join(actions)})"

    def change(self):
        """A call that sets a parameter during the run."""
        tables = [PARAMETERS.get(buffer, {}) for buffer in ("goal", *self.buffers)]
        ranges = {k: v for table in tables for k, v in table.items() if isinstance(v, tuple)}
        ranges |= {"lf": (0.02, 0.3), "rt": (-3, 0), "bll": (0.1, 0.9)}
        fixed = {"dat", "iu", "pas", "viewing-distance", "pixels-per-inch"}
        fixed |= {"time-master-start-increment"}
        fixed |= {"bll", "mas"} - set(self.given)
        name = self.choice([name for name in ranges if name not in fixed])
        history = f":base-level {self.number(-1, 2)}"
        if "bll" in self.given:
            history = f":creation-time {self.number(-20, 0)} :references {self.choice([3, 2.6])}"
        rule = self.choice([f":u {self.number(0, 4)}", f":at {self.number(0.02, 0.1)}"])
        calls = [f"(spp r{self.randint(0, 5)} {rule})", f"(sdp k{self.randint(0, 2)} {history})"]
        return self.choice([*calls, *[f"(sgp :{name} {self.number(*ranges[name])})"] * 2])

    def request(self, buffer, values, read):
        found = "visual-location" in read
        match buffer:
            case "retrieval" if "visual" in self.buffers and self.chance(0.4):
                return "kind text - screen-x nil"
            case "retrieval":
                more = ["", "", "> n 3", ":recently-retrieved nil", ":recently-retrieved t"]
                more += [":mp-value nil", f":rt-value {self.number(-2, 1)}", "- n nil"]
                more += [":lf-value 80.5", ":ans-value 0.3", ":mas-value 2", ":mp-value 1.5"]
                more += [":recently-retrieved reset", ":bll-value 0.4", "<= n 5"]
                return f"isa item {self.slots(values, 0.3, ('', '', '- '))} {self.choice(more)}"
            case "imaginal":
                return f"isa {self.choice(['item', 'special'])} {self.slots(values, 0.6)}"
            case "blending":
                return f"- n nil {self.slots(values, 0.2)} :ignore-slots (step pointer)"
            case "temporal":
                return self.choice(["isa time", "isa time", "cmd clear"])
            case "visual-location":
                tests = [":attended nil", ":attended t", ":attended new", "color red"]
                tests += ["screen-x lowest", "screen-y highest", "> screen-x 120", "kind text"]
                tests += [":nearest current", "> screen-x current", 'value "dog"']
                tests += [":nearest current-x", "- width lowest", "screen-y current"]
                tests += [":nearest =visual-location"] * found
                chosen = {test.split()[-2]: test for test in self.sample(tests, 2)}
                search = " ".join(chosen.values())
                is_default = "nil" not in search and self.chance(0.06)  # ACT-R garbles a nil.
                return search + " set-visloc-default t" * is_default
            case "visual" if "remembered" in read:
                return "cmd move-attention screen-pos =retrieval"
            case "visual" if found and self.chance(0.9):
                attend = "cmd move-attention screen-pos =visual-location"
                return self.choice([attend] * 5 + ["cmd assign-finst location =visual-location"])
            case "visual" if "visual" in read and self.chance(0.3):
                return "cmd assign-finst object =visual"
            case "visual" if self.chance(0.3):
                return f"cmd {self.choice(['clear', 'clear-scene-change', 'clear-all-finsts'])}"
            case "manual" if self.has_mouse and self.chance(0.7):
                moves = ["move-cursor loc =visual-location"] * 4 * found
                moves += ["move-cursor object =visual"] * 2 * ("visual" in read)
                return f"cmd {self.choice([*moves, 'click-mouse', 'hand-to-mouse'])}"
            case "manual":
                finger = f"hand {self.choice(['left', 'right'])} finger index"
                aim = f"r {self.choice([1, 1.41, 2])} theta {self.choice([0, 1.57, -1.57, 3.14])}"
                moves = [f"press-key key {self.choice(KEYS)}"] * 6 + [f"punch {finger}", "clear"]
                moves += [f"peck {finger} {aim}", f"peck-recoil {finger} {aim}", "hand-to-home"]
                moves += [f"prepare style punch {finger}", "execute", "hand-to-keypad"]
                return f"cmd {self.choice(moves)}"
            case "vocal":
                say = f'{self.choice(["speak", "subvocalize"])} string "{self.choice(WORDS)}"'
                return f"cmd {self.choice([say] * 5 + ['clear'])}"
            case "aural-location":
                tests = [":attended nil", ":attended t", ":finished t", "kind tone"]
                return self.choice([*tests, "onset highest", "onset lowest :attended nil"])
            case "aural" if "aural-location" in read:
                return self.choice(["event =aural-location"] * 6 + ["cmd clear"])
        return None

    def rule_parameters(self, number, given):
        settings = [f":at {self.number(0.01, 0.15)}"] * self.chance(0.2)
        settings += [f":u {self.number(0, 4)}"] * self.chance(0.5)
        settings += [":fixed-utility t"] * ("ul" in given and self.chance(0.1))
        settings += [f":reward {self.number(-2, 6)}"] * ("ul" in given and self.chance(0.3))
        return f"(spp r{number} {' '.join(settings)})" if settings else ""


def generated_project(seed):
    """Return a project whose model sets its own seed, and whose task draws nothing."""
    return Writer(seed).project(seed)


if __name__ == "__main__":
    print(exported(generated_project(int(sys.argv[1]))).text)
