/* Initial conditions drawn at random. */
#ifndef NBODY_MODELS_H
#define NBODY_MODELS_H

#include "apps/nbody/bodies.h"
#include "apps/nbody/settings.h"

/* `count` equal bodies of the settings' model, at rest at the origin. */
struct bodies model_draw(const struct settings *settings, size_t count);

#endif
