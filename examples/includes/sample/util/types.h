/* Latin-1, as old headers often are: café. */
#pragma once

typedef unsigned char byte;
