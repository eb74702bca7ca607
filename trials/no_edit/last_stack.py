"""Runs inside gdb. Writes the native stack at the last time that a breakpoint was reached."""

import json
import os

import gdb  # type: ignore[import-not-found]


class Origin(gdb.Breakpoint):  # type: ignore[misc]
    def stop(self) -> bool:
        stack, frame = [], gdb.newest_frame()
        while frame:
            if (place := frame.find_sal()).symtab:
                stack.append([place.symtab.fullname(), place.line])
            frame = frame.older()
        with open(os.environ["STACK_FILE"], "w") as file:
            json.dump(stack, file)
        return False


for line in json.loads(os.environ["ORIGIN_LINES"]):
    Origin(line)
gdb.execute("run")
