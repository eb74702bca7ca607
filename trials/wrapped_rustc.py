#!/usr/bin/env python3
"""Stands between cargo and rustc for the package under trial, and for none of its dependencies.

It adds the flags in $TRIAL_FLAGS, and appends the CPU seconds of each run to $TRIAL_SECONDS_FILE.
"""

import os
import resource
import subprocess
import sys

is_build_script = os.environ.get("CARGO_CRATE_NAME") == "build_script_build"
flags = [] if is_build_script else os.environ["TRIAL_FLAGS"].split()
# The open files include cargo's jobserver.
status = subprocess.call([*sys.argv[1:], *flags], close_fds=False)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(os.environ["TRIAL_SECONDS_FILE"], "a") as file:
    print(usage.ru_utime + usage.ru_stime, file=file)
sys.exit(status)
