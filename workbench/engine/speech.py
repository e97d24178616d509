"""The speech module: saying a string aloud or to oneself. Either way the model hears it."""

from collections.abc import Callable
from typing import ClassVar, Final, NamedTuple

from workbench.engine.audio.module import Audio
from workbench.engine.clock import ms
from workbench.engine.module import Core, constants, slots
from workbench.engine.motor.stages import Effector, command_buffer
from workbench.engine.trace import HIGH, LOW, MEDIUM
from workbench.language.architecture import BufferKind
from workbench.language.values import Slots, Text

_COMMANDS: Final = ("SPEAK", "SUBVOCALIZE")
_FEATURE_S = _INITIATION_S = 0.05


class Utterance(NamedTuple):
    style: str
    text: Text


def features_to_prepare(last: Utterance | None, utterance: Utterance) -> int:
    if last is None or last.style != utterance.style:
        return 3
    return 0 if last.text == utterance.text else 2


class Speech(Effector[Utterance]):
    NAME = "SPEECH"
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "VOCAL": command_buffer("The voice. A request speaks, aloud or inwardly.", _COMMANDS)
    }
    CHUNK_TYPES: ClassVar[dict[str, Slots]] = {
        command: slots(f"string {command}", cmd=command) for command in _COMMANDS
    } | {"SPEECH-COMMAND": slots(cmd=Text("speech command"))}
    CHUNKS: ClassVar[dict[str, Slots]] = constants(" ".join(_COMMANDS), "CMD")
    NO_COMMAND = "Invalid command to speech module does not specify a valid action."
    CLEAR_DETAIL = LOW

    def __init__(self, core: Core) -> None:
        super().__init__(core, dict.fromkeys(_COMMANDS, self._say))
        self.set_times(_FEATURE_S, _INITIATION_S)
        self.on_speech: Callable[[str], object] | None = None  # Needs the microphone.
        audio = core.modules["AURAL"]
        assert isinstance(audio, Audio)
        self._audio = audio
        self.reset()

    def is_well_formed(self, command: str, request: Slots) -> bool:
        text = request.get("STRING")
        if text is None:
            self.warn_of_missing(command, "STRING")
        if not isinstance(text, Text):
            self.clock.warn(f"String slot in a {command} request must be a string.")
        return isinstance(text, Text)

    def _say(self, request: Slots) -> None:
        style, text = request["CMD"], request["STRING"]
        if self.clock.trace:
            self.clock.log(LOW, self.NAME, f"{style} TEXT {text.spelling}")
        if not self.jammed():
            utterance = Utterance(style, text)
            self.prepare(utterance, features_to_prepare(self.last, utterance))

    def perform(self, action: Utterance, requested_at: int) -> int:
        onset_ms = ms(_INITIATION_S)
        onset = (self.clock.now + onset_ms) / 1000
        if action.style == "SPEAK":
            self._audio.new_word_sound(action.text, onset, "SELF")
            self.clock.after(onset_ms, self._sound, action.text.spelling)
        else:
            self._audio.new_inner_speech(action.text, onset)
        return onset_ms + self._audio.articulation_ms(action.text)

    def _sound(self, words: str) -> None:
        self.clock.then(
            self._record if "MICROPHONE" in self.core.devices else self._say_aloud, words
        )

    def _say_aloud(self, words: str) -> None:
        if self.clock.trace:
            self.clock.log(MEDIUM, self.NAME, f"SPEAK {words}")

    def _record(self, words: str) -> None:
        if self.clock.trace:
            self.clock.log(HIGH, "MICROPHONE", f"output-speech {self.core.model_name} {words}")
        if self.on_speech:
            self.on_speech(words)
