#pragma once
#include "../util/log.h"
#include "socket.h"

struct peer { struct socket *socket; };
