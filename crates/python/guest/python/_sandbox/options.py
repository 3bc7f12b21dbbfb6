"""The command line of `python3`."""

import os
import sys
import warnings

from _sandbox_native import configure

#: The setting that each letter changes, and its value when the letter is given once.
SETTINGS = {
    "b": ("bytes_warning", 1),
    "B": ("write_bytecode", 0),
    "E": ("use_environment", 0),
    "O": ("optimization_level", 1),
    "q": ("quiet", 1),
    "v": ("verbose", 1),
}
LONG_OPTIONS = {"--version": "-V", "--help": "-h"}
SWITCHES = "iIPRsSux"
VARIABLES = {"PYTHONDONTWRITEBYTECODE": "B", "PYTHONOPTIMIZE": "O", "PYTHONSAFEPATH": "P", "PYTHONUNBUFFERED": "u"}
#: Every variable that `Options.variable` is asked for.
HEEDED = {
    name.encode() for name in (*VARIABLES, "PYTHONINTMAXSTRDIGITS", "PYTHONIOENCODING", "PYTHONPATH", "PYTHONWARNINGS")
}
USAGE = "usage: python3 [option] ... [-c cmd | -m mod | file | -] [arg] ..."


class UsageError(Exception):
    pass


class Options:
    def __init__(self, words: list[str]) -> None:
        self.letters = ""
        self.warnings: list[str] = []
        self.extras: dict[str, str | bool] = {}
        #: "c" or "m" and its text, if one was given.
        self.mode = self.text = ""
        self.arguments = words
        while not self.mode and words and words[0].startswith("-") and words[0] != "-":
            word = words.pop(0)
            if word == "--":
                break
            self._read(LONG_OPTIONS.get(word, word))
        #: Whether every setting has its default.
        self.is_plain = not (self.letters or self.warnings or self.extras) and HEEDED.isdisjoint(os.environb._data)
        if self.is_plain:
            return
        if "I" in self.letters:
            self.letters += "EPs"
        self.letters += "".join(letter for name, letter in VARIABLES.items() if self.variable(name))

    def _read(self, word: str) -> None:
        if word.startswith("--"):
            raise UsageError(f"Unknown option: {word}")
        for end, letter in enumerate(word[1:], 2):
            if letter in "cmWX":
                if end == len(word) and not self.arguments:
                    raise UsageError(f"Argument expected for the -{letter} option")
                self._take(letter, word[end:] or self.arguments.pop(0))
                return
            if letter not in SETTINGS and letter not in SWITCHES and letter not in "Vh?":
                raise UsageError(f"Unknown option: -{letter}")
            self.letters += letter

    def _take(self, letter: str, value: str) -> None:
        if letter == "W":
            self.warnings.append(value)
        elif letter == "X":
            name, equals, setting = value.partition("=")
            self.extras[name] = setting if equals else True
        else:
            self.mode, self.text = letter, value

    def variable(self, name: str) -> str:
        return "" if self.is_plain or "E" in self.letters else os.fsdecode(os.environb._data.get(name.encode(), b""))

    def apply(self) -> None:
        for letter in SETTINGS.keys() & self.letters:
            name, value = SETTINGS[letter]
            configure(name, value * self.letters.count(letter))
        sys._xoptions.update(self.extras)
        if digits := self.extras.get("int_max_str_digits") or self.variable("PYTHONINTMAXSTRDIGITS"):
            sys.set_int_max_str_digits(int(digits))
        sys.warnoptions += ["default"] * ("dev" in self.extras)
        sys.warnoptions += filter(None, self.variable("PYTHONWARNINGS").split(","))
        sys.warnoptions += self.warnings
        if "b" in self.letters:
            sys.warnoptions.append("error::BytesWarning" if self.letters.count("b") > 1 else "default::BytesWarning")
        warnings._processoptions(sys.warnoptions)
