"""Commands that we print, as the user's shell will take them."""

import os
import re
import shlex
import sys


def own_command() -> str:
    """Returns what starts this installation from a shell, such as ./run."""
    return os.environ.get("RIG_COMMAND") or "rig"


def with_own_command(text: str) -> str:
    """Returns text in which each `rig …` works as it is pasted."""
    return text.replace("`rig ", f"`{own_command()} ")


def for_shell(word: object) -> str:
    """Returns a word quoted for a command that we print."""
    text = str(word)
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w.:=+/\\-]+", text):  # cmd would act on others, such as & and ^
        return text
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", text).replace('"', '""') + '"'
