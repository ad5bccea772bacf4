/* The router's rules written the obvious way, to check the fast model against: every switch is
 * visited in every cycle, and every flit and credit is moved by itself. It shares no code with it.
 */
#ifndef WS_TESTS_FABRIC_PLAIN_ROUTER_H
#define WS_TESTS_FABRIC_PLAIN_ROUTER_H

#include "support/support.h"

enum { PLAIN_VCS_MAX = 6 };

typedef struct {
    bool torus;
    int radix[3];
    int vcs, depth;
    int link, credit, terminal, route, allocate, traverse; /* cycles */
} plain_config;

/* On a torus, no packet may be going exactly half-way round a ring. */
typedef struct {
    int source, destination, flits;
    int created, arrived; /* cycles */
} plain_packet;

/* Fills each `arrived`, and returns the most flits that a buffer held. A source sends its packets
 * in the order listed. */
int plain_run(fixture *f, const plain_config *config, plain_packet *packets, int count);

#endif
