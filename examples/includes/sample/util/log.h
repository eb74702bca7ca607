#pragma once
#  include "types.h"

void log_bytes(const byte *bytes, int count);
