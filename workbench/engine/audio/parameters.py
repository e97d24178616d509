"""The parameters of the audio and speech modules."""

from workbench.engine.parameters import Delay, ParameterGroup, number, seconds
from workbench.settings import setting


class AudioParameters(ParameterGroup):
    tone_detect_delay: float = seconds(0.05, "Tone detection", "Time to notice a tone.")
    tone_recode_delay: float = seconds(0.285, "Tone encoding", "Time to encode an attended tone.")
    digit_detect_delay: float = seconds(0.3, "Word detection", "Time to notice a digit or a word.")
    digit_recode_delay: float = seconds(
        0.5, "Digit encoding", "Time to encode an attended digit, or to fail on any sound."
    )
    digit_duration: float = seconds(
        0.6, "Digit duration", "Without effect on time: ACT-R 7.28 ends a digit at its onset."
    )
    sound_decay_time: float = seconds(3.0, "Sound decay", "How long a sound lingers once over.")
    unstuff_aural_location: bool | Delay = setting(
        False, "Sound unstuffing", "Withdraw an unused stuffed sound: t when it has decayed.", "s"
    )
    overstuff_aural_location: bool = setting(
        False, "Sound overstuffing", "Let a new stuffed sound replace an old one."
    )
    syllable_rate: float = seconds(0.15, "Syllable time", "Time to say one syllable.")
    char_per_syllable: float = number(3, "Syllable length", "Characters in a syllable.", ge=0.001)
    subvocalize_detect_delay: float = seconds(
        0.3, "Inner speech detection", "Time to notice one's own inner speech."
    )
