"""What the window remembers about its user."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field

from workbench.errors import FileError
from workbench.files import data_folder, read_text, storable, write_atomically

_MOST_RECENT = 10
TEXT_PERCENTS = 80, 90, 100, 110, 125, 150, 175, 200

Scheme = Literal["system", "light", "dark"]


class Preferences(BaseModel):
    """Recent files, colours and the size of text. Failing to read or write them is no error."""

    format: Literal[1] = 1
    recent: list[Path] = []
    scheme: Scheme = "system"
    text_percent: int = Field(100, ge=TEXT_PERCENTS[0], le=TEXT_PERCENTS[-1])

    @classmethod
    def load(cls) -> Self:
        try:
            return cls.model_validate_json(read_text(data_folder() / "preferences.json"))
        except (FileError, ValueError):
            return cls()

    def save(self) -> None:
        recent = [path for path in self.recent if storable(str(path)) == str(path)]
        text = self.model_copy(update={"recent": recent}).model_dump_json()
        with suppress(FileError):
            write_atomically(data_folder() / "preferences.json", text.encode())

    def remember(self, path: Path) -> None:
        others = self.load().recent + self.recent  # Another window may have added some.
        self.recent = list(dict.fromkeys([path, *others]))[:_MOST_RECENT]
        self.save()
