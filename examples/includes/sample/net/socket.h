#pragma once
#include <util/types.h>
#include "peer.h"
#include <tls/session.h>

struct socket *socket_open(struct peer *peer);
