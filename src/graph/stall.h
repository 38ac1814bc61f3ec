/* Saying who waits for what, when nothing can progress. */
#ifndef GRAPH_STALL_H
#define GRAPH_STALL_H

void stall_report(const char *heading);

#endif
