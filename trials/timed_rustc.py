#!/usr/bin/env python3
"""Stands between cargo and rustc, and appends the CPU seconds of each run to $CPU_SECONDS_FILE."""

import os
import resource
import subprocess
import sys

# The open files include cargo's jobserver.
status = subprocess.call(sys.argv[1:], close_fds=False)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(os.environ["CPU_SECONDS_FILE"], "a") as file:
    print(usage.ru_utime + usage.ru_stime, file=file)
sys.exit(status)
