"""The parameters of the audio and speech modules."""

from workbench.engine.parameters.declaration import ParameterGroup


class AudioParameters(ParameterGroup):
    pass
