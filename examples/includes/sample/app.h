#pragma once
#include "util/log.h"
#include "net/socket.h"

int app_run(void);
