"""Tones come one after another, and the model says whether each is high or low.

Run it with: workbench script high_or_low.py --trust
"""

import actr

actr.load_act_r_model("high_or_low.lisp")

SECONDS_APART = 2
answers = []
actr.add_command("hear-answer", lambda model, word: answers.append((word, actr.mp_time())))
actr.monitor_command("output-speech", "hear-answer")


def experiment(frequencies):
    """Play the tones. Return each answer, with the seconds from its tone's onset."""
    actr.reset()
    answers.clear()
    actr.install_device(["speech", "microphone"])
    for number, frequency in enumerate(frequencies):
        actr.new_tone_sound(frequency, 0.2, number * SECONDS_APART)
    actr.run_full_time(len(frequencies) * SECONDS_APART)
    return [(word, time % SECONDS_APART) for word, time in answers]


if __name__ == "__main__":
    tones = [400, 2000, 1800, 600]
    print("  Hz  said  seconds")
    for frequency, (word, seconds) in zip(tones, experiment(tones), strict=True):
        print(f"{frequency:4}  {word:4}  {seconds:7.3f}")
