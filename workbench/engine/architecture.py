"""The modules of the engine, and what they give to the checker of model text."""

from workbench.engine.audio.module import Audio
from workbench.engine.declarative.blending import Blending
from workbench.engine.declarative.retrieval import Declarative
from workbench.engine.goal import Goal
from workbench.engine.imaginal import Imaginal
from workbench.engine.lisp_commands import COMMANDS
from workbench.engine.module import Module, constants, slots
from workbench.engine.motor.module import Motor
from workbench.engine.parameters.reading import check_parameter
from workbench.engine.speech import Speech
from workbench.engine.temporal import Temporal
from workbench.engine.vision.module import Vision
from workbench.language.architecture import Architecture
from workbench.language.values import TRUE

# A module comes after any that it uses.
MODULES: tuple[type[Module], ...] = (
    Goal, Declarative, Blending, Imaginal, Vision, Motor, Audio, Speech, Temporal,
)  # fmt: skip

ARCHITECTURE = Architecture(
    buffers={name: kind for module in MODULES for name, kind in module.BUFFERS.items()},
    chunk_types={
        "CHUNK": {},
        "CONSTANT-CHUNKS": slots("name"),
        "CLEAR": slots(clear=TRUE),
        "QUERY-SLOTS": slots("state buffer error"),
        "VISION-COMMAND": slots("cmd"),
    }
    | {name: chunk for module in MODULES for name, chunk in module.CHUNK_TYPES.items()},
    chunks=constants("free busy error empty full failure requested unrequested")
    | {"CLEAR": {"CLEAR": TRUE}}
    | {name: chunk for module in MODULES for name, chunk in module.CHUNKS.items()},
    check_parameter=check_parameter,
    run_commands=COMMANDS,
)
