/* CSR and BCSR as one type: a CSR matrix is a BCSR matrix whose blocks are single elements. */
#ifndef ORRERY_DATA_LAYOUT_SPARSE_H
#define ORRERY_DATA_LAYOUT_SPARSE_H

#include <starpu_data_interfaces.h>

/* Reads an interface of either type. */
struct starpu_bcsr_interface sparse_read(const void *replica);
/* Writes an interface of the type that `matrix->id` names. */
void sparse_write(const struct starpu_bcsr_interface *matrix, void *replica);
/* The bytes of one entry's value. */
size_t sparse_entry_size(const struct starpu_bcsr_interface *matrix);

#endif
