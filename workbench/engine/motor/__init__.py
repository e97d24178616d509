"""The motor module: hands on a keyboard or a mouse."""
