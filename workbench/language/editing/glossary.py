"""What the words of the language mean, in a sentence or two each."""

# By a header's first character: in a few words, and in full.
CONDITIONS = {
    "=": ("holds", "Holds if the buffer has a chunk with these slots."),
    "?": ("has the status", "Asks about the buffer or its module, as in: state free."),
}
ACTIONS = {
    "=": ("change", "Changes slots of the chunk in the buffer. With none, it only keeps it there."),
    "+": ("request", "Clears the buffer, and makes a request of its module."),
    "-": ("clear", "Clears the buffer. Its chunk goes into memory."),
    "*": ("change, taking time", "Asks the module to change the chunk, which may take time."),
    "@": ("replace", "Replaces the chunk, without putting the old one into memory."),
}
CALLS = {
    "!EVAL!": ("evaluate Lisp", "Evaluates Lisp. As a condition, it holds unless that gives nil."),
    "!BIND!": ("compute a variable", "Gives a variable a value, as in: !bind! =next (+ =n 1)"),
    "!MV-BIND!": (
        "compute several",
        "Binds several values, as in: !mv-bind! (=a =b) (floor =n 10)",
    ),
    "!OUTPUT!": ("print", "Prints a line in the trace, as in: !output! (the answer is =n)"),
    "!STOP!": ("stop the run", "Ends the run."),
    "!PUSH!": ("open a subgoal", "Opens a subgoal with these slots. ACT-R 7 has no goal stack."),
    "!POP!": ("end the subgoal", "Ends the subgoal, and sets these slots in the goal above it."),
    "!SAFE-EVAL!": ("evaluate safe Lisp", "Like !eval!, but it allows production compilation."),
    "!SAFE-BIND!": ("compute safely", "Like !bind!, but it allows production compilation."),
}
CALLS_IN_CONDITIONS = ("!EVAL!", "!BIND!", "!MV-BIND!", "!SAFE-EVAL!", "!SAFE-BIND!")
ARROW = "The rule's conditions stand before this, and its actions after it."

QUERIES = {
    "STATE": "Whether the module is free or busy, or its last request failed (error).",
    "BUFFER": "Whether the buffer is empty or full, its request failed, or its chunk came unasked.",
    "ERROR": "Whether the module's last request failed.",
    "RECENTLY-RETRIEVED": "Whether the chunk in the buffer was also recalled a moment ago.",
    "ATTENDED": "Whether what is at this location has been attended.",
    "FINISHED": "Whether the sound has ended.",
    "SCENE-CHANGE": "Whether much of the screen has just changed.",
    "LAST-COMMAND": "The last command that the module was given.",
    "MODALITY": "Whether any stage of the module is busy.",
    "PREPARATION": "Whether the module is preparing an action.",
    "PROCESSOR": "Whether the module is preparing or starting an action.",
    "EXECUTION": "Whether the module is carrying out an action.",
}
# Each with its meaning and the usual values. One that ends in -value overrides a parameter.
REQUEST_PARAMETERS = {
    ":RECENTLY-RETRIEVED": ("Only chunks that were, or were not, just recalled.", "t nil reset"),
    ":ATTENDED": ("Only what has, or has not, been attended.", "t nil new"),
    ":NEAREST": ("The match that is nearest to a location.", "current current-x current-y"),
    ":FINISHED": ("Only sounds that have, or have not, ended.", "t nil"),
    ":IGNORE-SLOTS": ("A list of slots to leave out of the blend.", ""),
    ":DO-NOT-GENERALIZE": ("A list of slots whose blend is one of the values in memory.", ""),
}

# Each with its arguments and its effect.
COMMANDS = {
    "P": ("name condition ... ==> action ...", "A rule, which can fire when its conditions hold."),
    "CHUNK-TYPE": ("name slot (slot default) ...", "Declares a kind of chunk and its slots."),
    "ADD-DM": ("(name isa type slot value ...) ...", "Defines chunks and puts them in memory."),
    "DEFINE-CHUNKS": ("(name slot value ...) ...", "Defines chunks that are not in memory."),
    "GOAL-FOCUS": ("name", "Sets the first goal. It also takes (slot value ...)."),
    "SGP": (":parameter value ...", "Sets parameters of the whole model."),
    "SPP": ("rule :parameter value ...", "Sets parameters of rules, such as the utility :u."),
    "SDP": ("chunk :parameter value ...", "Sets parameters of chunks in memory."),
    "DEFINE-MODEL": ("name command ...", "A model. Its commands take effect in order."),
    "CLEAR-ALL": ("", "Makes ACT-R forget earlier models. It changes nothing here."),
    "MOD-CHUNK": ("name slot value ...", "Changes a chunk that is not in memory."),
    "SET-BUFFER-CHUNK": ("'buffer 'name", "Puts a chunk in a buffer before the run."),
    "EXTEND-POSSIBLE-SLOTS": ("'slot", "Declares one slot."),
    "PDISABLE": ("rule ...", "Switches rules off."),
    "PENABLE": ("rule ...", "Switches rules on again."),
    "SET-BASE-LEVELS": ("(chunk level [created]) ...", "With :bll, a level counts past uses."),
    "SET-ALL-BASE-LEVELS": ("level [created]", "Sets the base level of every chunk so far."),
    "SET-SIMILARITIES": ("(chunk other value) ...", "How alike chunks are, for :mp. 0 is equal."),
    "ADD-SJI": ("(source chunk strength) ...", "How much activation spreads between chunks."),
    "INSTALL-DEVICE": ('\'("motor" "keyboard")', "Gives the model a device to act on."),
    "SET-VISLOC-DEFAULT": ("slot value ...", "Which location comes into the buffer unasked."),
    "SET-AUDLOC-DEFAULT": ("slot value ...", "Which sound comes into the buffer unasked."),
    "ATTEND-VISUAL-COORDINATES": ("x y", "Where attention rests at the start, in pixels."),
    "START-HAND-AT-MOUSE": ("", "The right hand starts on the mouse."),
    "SET-CURSOR-POSITION": ("x y", "Where the mouse cursor starts, in pixels."),
    "NEW-TONE-SOUND": ("frequency duration [onset]", "Plays a tone, with times in seconds."),
    "NEW-DIGIT-SOUND": ("digit [onset]", "Plays a spoken digit."),
    "ADD-WORD-CHARACTERS": ("#\\- ...", "Makes these characters part of a word on the screen."),
    "NEW-WORD-SOUND": ('"word" [onset]', "Plays a spoken word."),
}
