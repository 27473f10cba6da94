"""Prints a build's compile commands as clang-tidy needs them: one a source, without precompiled headers."""

import json
import re
import sys
from pathlib import Path


def sources_of(file: str) -> list[str]:
    if Path(file).parent.name != "Unity":
        return [file]
    return re.findall(r'^#include "(.+)"$', Path(file).read_text(), re.MULTILINE)


def main() -> None:
    commands = []
    for entry in json.loads(Path(sys.argv[1], "compile_commands.json").read_text()):
        command = re.sub(r" -Winvalid-pch| -include \S*cmake_pch\S*", "", entry["command"])
        for source in sources_of(entry["file"]):
            commands.append(entry | {"file": source, "command": command.replace(entry["file"], source)})
    json.dump(commands, sys.stdout)


if __name__ == "__main__":
    main()
