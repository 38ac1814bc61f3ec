/* What stopping the runtime needs of recorded graphs. */
#ifndef API_GRAPH_H
#define API_GRAPH_H

void graphs_destroy_all(void);

#endif
