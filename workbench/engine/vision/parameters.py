"""The parameters of the vision module."""

from workbench.engine.parameters import LARGEST, Delay, ParameterGroup, number, seconds
from workbench.settings import setting


class VisionParameters(ParameterGroup):
    visual_attention_latency: float = seconds(
        0.085, "Attention shift", "Time to move attention and encode an object."
    )
    visual_num_finsts: int = setting(4, "Visual finsts", "Objects marked as attended.", ge=1)
    visual_finst_span: float = seconds(3.0, "Visual finst span", "How long such a mark lasts.")
    visual_onset_span: float = seconds(0.5, "Onset span", "How long an object counts as new.")
    visual_movement_tolerance: float = setting(
        0.5, "Movement tolerance", "How far from attention an object is seen.", "°", ge=0, lt=90
    )
    auto_attend: bool = setting(False, "Auto-attend", "Attend to each location that is found.")
    tracking_clear: bool = setting(
        True, "Clear after tracking", "With nil, attention stays where a tracked object vanished."
    )
    unstuff_visual_location: bool | Delay = setting(
        True, "Unstuffing", "Withdraw an unused stuffed location: t after the onset span.", "s"
    )
    overstuff_visual_location: bool = setting(
        False, "Overstuffing", "Let a new stuffed location replace an old one."
    )
    delete_visicon_chunks: bool = setting(
        True, "Forget what has gone", "With nil, current still means an item that left the screen."
    )
    scene_change_threshold: float = number(
        0.25, "Scene change", "Share of the screen that must change.", ge=0, le=1
    )
    viewing_distance: float = setting(
        15.0, "Viewing distance", "From the eyes to the screen.", "in", gt=0, le=LARGEST
    )
    pixels_per_inch: float = number(72.0, "Resolution", "Pixels per inch of the screen.", gt=0)
