"""What the perceptual and motor modules share: their stages, and how a request names a command."""

from workbench.language.values import Slots, Value

CLEARED = "CHANGE-STATE LAST NONE PREP FREE PROC FREE"
STAGE_QUERIES = dict.fromkeys(
    ("MODALITY", "PREPARATION", "PROCESSOR", "EXECUTION"), ("FREE", "BUSY")
)


def stage_state(
    query: str, modality: bool, preparation: bool, processor: bool, execution: bool
) -> str:
    """Answer one of `STAGE_QUERIES`, given which stages are busy."""
    busy = dict(zip(STAGE_QUERIES, (modality, preparation, processor, execution), strict=True))
    return "BUSY" if busy[query] else "FREE"


def command_of(request: Slots) -> Value:
    return request.get("CMD") or ("CLEAR" if "CLEAR" in request else None)
